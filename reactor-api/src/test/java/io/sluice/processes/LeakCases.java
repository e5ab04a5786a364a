package io.sluice.processes;

import static io.sluice.ErrorCode.ADDRESS_IN_USE;
import static io.sluice.ErrorCode.BAD_ADDRESS;
import static io.sluice.ErrorCode.REFUSED;
import static io.sluice.ErrorCode.UNAVAILABLE;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Node;
import io.sluice.Rig;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What a process holds returns to where it began. The process is a child, which does no other work.
 */
abstract class LeakCases extends WithChildren {
  private final List<String> schemes;
  private final int cycles;

  LeakCases(List<String> schemes, int cycles) {
    this.schemes = schemes;
    this.cycles = cycles;
  }

  /** Whatever else must not grow, outside the process. */
  String heldByTheKernel() {
    return "";
  }

  @Test
  void connectsThatFailGiveTheirCauseAndLeaveNothing() {
    Child child = usedChild();
    Node refusing = rig.node(Rig.settings().accept(_ -> false));
    for (String scheme : schemes) {
      String closed =
          await(refusing.serve(freshAddress(scheme), Workload.service(refusing))).address();
      String unused;
      try (Rig other = new Rig(scheme)) {
        unused = other.unusedAddress();
      }
      child.ask("visit", child.ask("serve", freshAddress(scheme)));
      child.assertFails(REFUSED, "visit", closed);
      Footprint before = settled(child::footprint);
      String kernel = heldByTheKernel();

      child.assertFails(REFUSED, "visit", closed).contains(closed, "accept hook");
      child.assertFails(UNAVAILABLE, "visit", unused).contains(unused);
      child.assertFails(ADDRESS_IN_USE, "serve", closed).contains(closed);
      if (!scheme.equals("shm")) {
        child
            .assertFails(BAD_ADDRESS, "visit", scheme + "://absent.invalid:7471")
            .contains("resolve");
        child
            .assertFails(BAD_ADDRESS, "serve", scheme + "://203.0.113.9:0")
            .contains("203.0.113.9");
      }

      assertFreed(before, child::footprint);
      Rig.eventually(() -> heldByTheKernel().equals(kernel));
    }
  }

  @Test
  void connectsAndClosesLeaveNothing() {
    cycle(cycles);
  }

  final void cycle(int times) {
    Child child = usedChild().withPatience(Duration.ofMinutes(30));
    List<String> addresses = serve(child, schemes);
    addresses.forEach(address -> child.ask("cycle", address, Math.min(times / 4, 100)));
    Footprint idle = settled(child::footprint);
    String kernel = heldByTheKernel();
    var _ = child.memory();
    Memory before = child.memory();

    addresses.forEach(address -> child.ask("cycle", address, times));

    assertFreed(idle, child::footprint);
    Memory after = child.memory();
    System.out.printf("%d cycles on %s: %s%n -> %s%n", times, schemes, before, after);
    assertFlat(before, after);
    assertThat(heldByTheKernel()).isEqualTo(kernel);
  }

  @Test
  void forkingWhileMemoryIsRegisteredHarmsNoTransfer() {
    Child child = usedChild();
    serve(child, schemes).forEach(address -> child.ask("load", address, 0));

    long enough = Long.parseLong(child.ask("rounds")) + 3;
    do {
      child.ask("fork", 2);
    } while (Long.parseLong(child.ask("rounds")) < enough);

    child.ask("stop");
    child.ask("work");
  }
}
