package io.sluice.processes;

import static io.sluice.ErrorCode.ADDRESS_IN_USE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Server;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import reactor.core.publisher.Mono;

/** What cleaners of temporary files, and deaths at the worst moment, do to the directory. */
@EnabledOnOs(OS.LINUX)
class ShmDirectoryTest extends WithChildren {
  private static final String NAME = "shm://orders";

  private final Node node = rig.node();

  private Server serve(Node server) {
    return await(server.serve(NAME, Workload.service(server)));
  }

  private Path socket() {
    return directory.resolve("orders.sock");
  }

  @Test
  void aDeletedDirectoryHarmsNoConnectionAndTheListenerComesBack() {
    serve(node);
    Connection early = await(node.connect(NAME));
    await(Workload.round(node, early, random));
    Footprint before = settled(() -> Footprint.of(node));

    IoUtil.delete(directory.toFile(), true);

    await(Workload.round(node, early, random));
    eventually(() -> Files.exists(socket()));
    await(Workload.visit(node, NAME, random).retry(1));
    assertFreed(before, () -> Footprint.of(node));
  }

  @Test
  void aListenerThatLostItsNameLeavesItsSuccessorsSocketAlone() {
    Server first = serve(node);
    Node other = rig.node();
    // The first takes its name back within a second, so the second may need another try.
    await(
        Mono.fromCallable(() -> Files.deleteIfExists(socket()))
            .then(other.serve(NAME, Workload.service(other)))
            .retry(3));

    first.close();

    await(Workload.visit(node, NAME, random));
  }

  @Test
  void aFileUnderTheNameIsNeitherUsedNorRemoved() throws IOException {
    Files.writeString(socket(), "notes");

    assertFails(node.serve(NAME, Workload.service(node)), ADDRESS_IN_USE);

    assertThat(socket()).hasContent("notes");
  }

  @Test
  void theRingsOfAClientThatDiesWhileMakingThemAreRemoved() throws IOException {
    serve(node);
    Path rings = directory.resolve(".ring-0000000000000007");

    try (SocketChannel client = SocketChannel.open(UnixDomainSocketAddress.of(socket()))) {
      client.write(ByteBuffer.allocate(16).putLong(0x534c5549_43450001L).putLong(7).flip());
      sleep(Duration.ofMillis(100));
      Files.createFile(rings);
    }

    eventually(() -> Files.notExists(rings));
  }
}
