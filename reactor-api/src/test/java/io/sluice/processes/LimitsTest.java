package io.sluice.processes;

import static io.sluice.ErrorCode.LIMIT_REACHED;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Rig;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import reactor.core.publisher.Mono;

/** A child reaches one of the system's limits, says which, and goes on once there is room. */
@EnabledOnOs(OS.LINUX)
class LimitsTest extends WithChildren {
  private static final int ENOUGH_DESCRIPTORS = 12;

  private List<String> serveHere(Node node) {
    return SOFTWARE.stream()
        .map(scheme -> await(node.serve(freshAddress(scheme), Workload.service(node))).address())
        .toList();
  }

  @Test
  void runningOutOfDescriptorsAtAnyStepNamesTheLimitAndLeaksNothing() {
    List<String> addresses = serveHere(rig.node());
    Child child = child();
    serve(child, SOFTWARE);
    addresses.forEach(address -> child.ask("visit", address));
    child.ask("renew");
    Footprint idle = settled(child::footprint);

    for (int i = 0; i < SOFTWARE.size(); i++) {
      failsUntilThereAreEnough(child, "visit", addresses.get(i));
      assertFreed(idle, child::footprint);
      failsUntilThereAreEnough(child, "serve", freshAddress(SOFTWARE.get(i)));
      assertFreed(idle, child::footprint);
    }
  }

  private static void failsUntilThereAreEnough(Child child, String command, String address) {
    for (int spare = 0; ; spare++) {
      child.ask("leave", "descriptors", spare);
      String answer = child.attempt(command, address);
      child.ask("plenty");
      child.ask("renew");
      if (spare > 0 && answer.startsWith("ok")) {
        return;
      }
      assertThat(answer)
          .as("%s %s with %d descriptors%n%s", command, address, spare, child.log())
          .startsWith("failed " + LIMIT_REACHED)
          .contains("ulimit -n");
      assertThat(spare).isLessThan(ENOUGH_DESCRIPTORS);
    }
  }

  @Test
  void aServerOutOfDescriptorsWarnsServesItsPeersAndAdmitsTheWaitingLater() {
    Node node = rig.node();
    Child server = child();
    List<String> addresses = serve(server, SOFTWARE);
    List<Connection> early = addresses.stream().map(one -> await(node.connect(one))).toList();
    early.forEach(connection -> await(Workload.round(node, connection, random)));

    server.ask("leave", "descriptors", 0);
    List<CompletableFuture<Connection>> waiting =
        addresses.stream().map(address -> node.connect(address).toFuture()).toList();

    for (String address : addresses) {
      eventually(
          () -> server.log().lines().anyMatch(l -> l.contains(address) && l.contains("ulimit -n")));
    }
    assertAtRest(server);
    early.forEach(connection -> await(Workload.round(node, connection, random)));
    server.ask("plenty");
    waiting.forEach(late -> await(Workload.round(node, await(Mono.fromFuture(late)), random)));
  }

  @Test
  void shmPeersWaitWhileTheServerCouldAcceptThemButNotOpenTheirRings() {
    Node node = rig.node();
    Child server = child();
    String address = server.ask("serve", freshAddress("shm"));
    await(Workload.round(node, await(node.connect(address)), random));

    server.ask("leave", "descriptors", 1);
    List<CompletableFuture<Connection>> waiting =
        Stream.generate(() -> node.connect(address).toFuture()).limit(3).toList();

    eventually(() -> server.log().contains("ulimit -n"));
    assertAtRest(server);
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    server.ask("plenty");
    waiting.forEach(late -> await(Workload.round(node, await(Mono.fromFuture(late)), random)));
  }

  @Test
  void anShmPeerWaitsIfTheDescriptorsRunOutBetweenItsAcceptAndItsHello() throws IOException {
    Child server = child();
    String address = server.ask("serve", freshAddress("shm"));
    await(Workload.visit(rig.node(), address, random));
    long idle = settled(server::footprint).descriptors();
    Path rings = Files.write(directory.resolve(".ring-0000000000000001"), new byte[1]);
    Path socket = directory.resolve(Address.parse(address).name() + ".sock");

    try (SocketChannel peer = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      eventually(() -> server.footprint().descriptors() > idle);
      server.ask("leave", "descriptors", 0);
      peer.write(ByteBuffer.allocate(17).put("SLUICE\0\1".getBytes(UTF_8)).putLong(1).rewind());

      assertAtRest(server);
      peer.configureBlocking(false);
      assertThat(peer.read(ByteBuffer.allocate(1))).as("a refusal or a hang-up").isZero();
      assertThat(rings).exists();
      server.ask("plenty");
      // The listener unlinks the file once it has opened it.
      eventually(() -> Files.notExists(rings));
    }
  }

  @Test
  void runningOutOfThreadsNamesTheLimitAndLeaksNothing() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    // The limit does not bind root.
    Child child = childUnder(isRoot() ? asAnotherUser() : List.of());
    serve(child, SOFTWARE).forEach(address -> child.ask("visit", address));
    child.ask("set", "pollers", 2);
    Footprint idle = settled(child::footprint);

    child.ask("leave", "threads", 0);
    for (String address : List.of(freshAddress("shm"), freshAddress("tcp"), "tcp://localhost:0")) {
      child.assertFails(LIMIT_REACHED, "serve", address).contains("ulimit -u");
    }
    assertFreed(idle, child::footprint);

    child.ask("plenty");
    String address = child.ask("serve", freshAddress("tcp"));
    Node node = rig.node();
    child.ask("leave", "threads", 0);
    assertFails(node.connect(address), LIMIT_REACHED).hasMessageContaining("ulimit -u");
    child.ask("plenty");
    await(Workload.visit(node, address, random));
  }

  @Test
  void runningOutOfAddressSpaceFailsOnlyWhatDoesNotFit() {
    Node greedy = rig.node(Rig.settings().slotBytes(1 << 20).depth(256));
    Node modest = rig.node();
    Child child = child();
    child.ask("set", "slotBytes", 1 << 20);
    child.ask("set", "depth", 256);
    List<String> addresses = serve(child, SOFTWARE);
    List<String> ours = serveHere(modest);
    ours.forEach(address -> child.ask("visit", address));
    Footprint idle = settled(child::footprint);

    child.ask("leave", "address-kib", 256 << 10);

    child.assertFails(LIMIT_REACHED, "allocate", 1L << 30).contains("Out of memory", "limit");
    for (String address : addresses) {
      assertFails(greedy.connect(address), LIMIT_REACHED).hasMessageContaining("Out of memory");
      await(Workload.visit(modest, address, random));
    }
    assertFreed(idle, child::footprint);
  }

  @Test
  void anInterruptedPollerStillSleepsAndServes() {
    Child child = usedChild();
    List<String> addresses = serve(child, SOFTWARE);
    addresses.forEach(address -> child.ask("hold", address));

    child.ask("interrupt");

    assertAtRest(child);
    addresses.forEach(address -> child.ask("visit", address));
  }

  @Test
  void theSoftwareNicNeedsNoLockedMemory() {
    Child child = usedChild();
    child.ask("leave", "locked-kib", 0);

    serve(child, SOFTWARE).forEach(address -> child.ask("visit", address));
  }
}
