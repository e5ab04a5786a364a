package io.sluice.processes;

import static io.sluice.ErrorCode.BAD_ADDRESS;
import static io.sluice.ErrorCode.LIMIT_REACHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a host with RDMA devices adds: a limit on locked memory, and a choice of device. */
@Tag("device")
@Tag("soak")
class RdmaHostTest extends WithChildren {
  @Test
  void runningOutOfLockedMemoryRefusesNewPeersAndSparesTheOld() {
    Child child = usedChild();
    String address = child.ask("serve", freshAddress("rdma"));
    child.ask("hold", address);
    Footprint before = settled(child::footprint);

    child.ask("leave", "locked-kib", 2048);

    child.assertFails(LIMIT_REACHED, "visit", address).contains("ulimit -l");
    assertFreed(before, child::footprint);
    child.ask("work");
    child.ask("plenty");
    child.ask("visit", address);
  }

  @Test
  void theAddressPicksTheDeviceAndItsGid() throws InterruptedException {
    assumeTrue(System.getenv("SOFT_RDMA") != null, "adds devices, so runs only in the VM");
    String type = Shell.run("rdma", "link").contains("siw0") ? "siw" : "rxe";
    List<String> devices = List.of("dead", "live");
    for (String device : devices) {
      script("ip link add %s type dummy; ip link set %1$s up", device);
      script("rdma link add %s type " + type + " netdev %1$s", device);
    }
    script("ip link set %s down", "dead");
    script(
        "ip address add 198.51.100.1/25 dev %s; ip address add 198.51.100.129/25 dev %1$s", "live");
    try (Child child = child()) {
      child.ask("hold", child.ask("serve", "rdma://198.51.100.129:0"));
      child.ask("work");

      assertThat(Shell.run("rdma", "resource", "show", "qp").lines())
          .filteredOn(line -> line.contains("type RC"))
          .hasSize(2)
          .allMatch(line -> line.contains("link live/"));
      child.assertFails(BAD_ADDRESS, "visit", "rdma://203.0.113.9:7471").contains("tcp://");
    } finally {
      devices.forEach(device -> script("rdma link delete %s; ip link delete %1$s", device));
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void script(String commands, String device) {
    Shell.run("sh", "-ec", commands.formatted(device));
  }
}
