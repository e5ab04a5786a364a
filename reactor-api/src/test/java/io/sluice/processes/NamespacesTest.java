package io.sluice.processes;

import static io.sluice.ErrorCode.CONNECTION_LOST;
import static io.sluice.ErrorCode.DEVICE_FAILED;
import static io.sluice.ErrorCode.LIMIT_REACHED;
import static io.sluice.ErrorCode.NO_DEVICE;
import static io.sluice.ErrorCode.UNAVAILABLE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Children in namespaces of their own, so that nothing here changes the host's mounts or links. */
@Tag("netns")
class NamespacesTest extends WithChildren {
  private static final String DEFAULT_DIRECTORY = "-Dsluice.shm.dir=";
  private static final String NAME = "shm://orders";
  private static final int TIMEOUT_MILLIS = 2000;

  /** A wrapper that runs {@code setUp} in new namespaces, and then the child. */
  private static List<String> within(String namespaces, String setUp) {
    String script =
        "exec unshare " + namespaces + " sh -c '" + setUp + " && exec \"$@\"' sh \"$@\"";
    return List.of("sh", "-c", script, "sh");
  }

  private static void enter(Child child, String namespace, String script) {
    Shell.run("nsenter", "--target=" + child.pid(), namespace, "sh", "-ec", script);
  }

  @Test
  void aPartitionIsNoticedAtBothEndsAndHeals() {
    Child server = childUnder(within("--net", "ip link set lo up"));
    Child client = childUnder(within("--net", "ip link set lo up"));
    for (Child child : List.of(server, client)) {
      child.ask("visit", child.ask("serve", freshAddress("tcp")));
      child.ask("set", "peerTimeout", TIMEOUT_MILLIS);
      child.ask("set", "connectTimeout", TIMEOUT_MILLIS);
    }
    enter(server, "--net", "ip link add name wire type veth peer name wire netns " + client.pid());
    enter(server, "--net", "ip address add 192.0.2.1/24 dev wire; ip link set wire up");
    enter(client, "--net", "ip address add 192.0.2.2/24 dev wire; ip link set wire up");
    String address = server.ask("serve", "tcp://192.0.2.1:0");
    server.ask("hold", address);
    client.ask("visit", address);
    Footprint serverBefore = settled(server::footprint);
    Footprint clientBefore = settled(client::footprint);
    client.ask("load", address, 0);
    waitForARandomMoment();

    enter(
        client,
        "--net",
        """
        nft 'add table inet cut
          add chain inet cut in { type filter hook input priority 0; policy drop; }
          add chain inet cut out { type filter hook postrouting priority 0; policy drop; }'""");

    client.assertFails(CONNECTION_LOST, "join").contains("cut off");
    client.assertFails(UNAVAILABLE, "visit", address).contains(address);
    server.ask("work");
    assertFreed(serverBefore, server::footprint);
    assertFreed(clientBefore, client::footprint);

    enter(client, "--net", "nft delete table inet cut");

    client.ask("visit", address);
    server.ask("work");
  }

  @Test
  void aFullOrReadOnlyShmFileSystemRefusesNewPeersAndSparesTheOld() {
    Child child =
        childUnder(within("--mount", "mount -t tmpfs -o size=1m none /dev/shm"), DEFAULT_DIRECTORY);
    child.ask("serve", NAME);
    Footprint idle = child.footprint();
    child.ask("hold", NAME);

    String answer = "ok";
    for (int held = 1; held < 16 && answer.startsWith("ok"); held++) {
      answer = child.attempt("hold", NAME);
    }

    assertThat(answer).startsWith("failed " + LIMIT_REACHED).contains("/dev/shm", "--shm-size");
    child.ask("work");
    child.ask("release");
    assertFreed(idle, child::footprint);
    enter(child, "--mount", "test -z \"$(find /dev/shm -name '.ring-*')\"");
    child.ask("visit", NAME);
    assertFreed(idle, child::footprint);

    enter(child, "--mount", "mount -o remount,ro /dev/shm");

    child.assertFails(DEVICE_FAILED, "visit", NAME).contains("read-only", "SLUICE_SHM_DIR");
    child.assertFails(DEVICE_FAILED, "serve", "shm://other").contains("read-only");
    assertFreed(idle, child::footprint);
    child.ask("renew");
    child.assertFails(DEVICE_FAILED, "serve", NAME).contains("read-only", "SLUICE_SHM_DIR");
  }

  @Test
  void withNoShmFileSystemPeersMeetInTheTemporaryDirectory(@TempDir Path temporary) {
    Child child =
        childUnder(
            within("--mount", "mount -t tmpfs none /dev"),
            DEFAULT_DIRECTORY,
            "-Djava.io.tmpdir=" + temporary);

    child.ask("visit", child.ask("serve", NAME));

    assertThat(temporary.resolve("sluice-root/orders.sock")).exists();
  }

  @Test
  void aHostWithNoRdmaLibraryOrDeviceSaysWhatToDoAndUsesTheOtherSchemes() {
    String hideLibrary =
        "for file in $(ldconfig -p | grep -o \"/.*/libibverbs.so.1\"); do mount --bind /dev/null $file; done";
    Child noLibrary = childUnder(within("--mount --net", hideLibrary));
    Child noDevice = childUnder(within("--mount --net", "mount -t tmpfs none /dev"));

    noLibrary.assertFails(NO_DEVICE, "visit", "rdma://127.0.0.1:7471").contains("apt-get install");
    noDevice.assertFails(NO_DEVICE, "serve", "rdma://0.0.0.0:0").containsIgnoringCase("RDMA");

    noLibrary.ask("visit", noLibrary.ask("serve", NAME));
  }

  @Test
  void containersThatShareOnlyTheDirectoryTalkAndLearnOfADeath(@TempDir Path inside) {
    // Each is process 1, and the client sees the directory under another path.
    String container = "--pid --mount-proc --net --ipc --kill-child";
    Child server = childUnder(within(container, "true"));
    Child client =
        childUnder(
            within(
                container,
                "mount --bind %s %s && mount -t tmpfs none /dev/shm".formatted(directory, inside)),
            "-Dsluice.shm.dir=" + inside);
    server.ask("serve", NAME);
    Footprint idle = server.footprint();
    client.ask("load", NAME, 0);
    client.ask("churn", NAME, 0);
    waitForARandomMoment();

    client.kill();

    assertFreed(idle, server::footprint);
    await(Workload.visit(rig.node(), NAME, random));
  }

  @Test
  void anotherUserIsToldToRunBothEndsAsOne() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    Node node = rig.node();
    await(node.serve(NAME, Workload.service(node)));
    Files.setPosixFilePermissions(
        directory.resolve("orders.sock"), PosixFilePermissions.fromString("rwxr-xr-x"));
    Child stranger = childUnder(asAnotherUser());
    String theirs = stranger.ask("serve", "shm://theirs");
    Footprint idle = stranger.footprint();

    stranger.assertFails(DEVICE_FAILED, "visit", NAME).contains("denied", "as one user");
    // Root may connect to anything, but its rings are closed to the listener.
    assertFails(node.connect(theirs), UNAVAILABLE).hasMessageContainingAll("denied", "as one user");

    assertFreed(idle, stranger::footprint);
    stranger.ask("visit", theirs);
  }

  @Test
  void aDefaultDirectoryThatAnotherUserOwnsIsNeverUsed() {
    Child child = childUnder(within("--mount", "mount -t tmpfs none /dev/shm"), DEFAULT_DIRECTORY);
    child.ask("visit", child.ask("serve", NAME));

    enter(child, "--mount", "chown 61987 /dev/shm/sluice-root");

    child.assertFails(DEVICE_FAILED, "visit", NAME).contains("private directory");
    child.assertFails(DEVICE_FAILED, "serve", "shm://other").contains("private directory");
  }
}
