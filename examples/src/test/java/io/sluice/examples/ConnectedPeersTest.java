package io.sluice.examples;

import static io.sluice.examples.CProgram.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Node;
import io.sluice.RawConnection;
import io.sluice.RawMessage;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.Server;
import io.sluice.Settings;
import io.sluice.verbs.Address;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Raw mode against rdma-core's own programs, unmodified, in both roles. */
@Tag("device")
@EnabledIfEnvironmentVariable(
    named = "SOFT_RDMA",
    matches = ".+",
    disabledReason = "the programs listen on fixed ports, which only the VM has free for certain")
class ConnectedPeersTest {
  private static final String HOST = System.getenv("RDMA_ADDR");
  private static final String ANY_PORT = "rdma://" + HOST + ":0";
  private static final RawOptions ONE_MESSAGE = RawOptions.receives(1, 16);

  @AutoClose
  private final Node node = Node.create(Settings.builder().connectTimeout(PATIENCE).build());

  @Test
  void rpingValidatesWhatOurServerEchoes() throws Exception {
    String port = portOf(Rping.serve(node, ANY_PORT).block(PATIENCE));

    for (String size : List.of("64", "65535")) {
      try (CProgram rping =
          new CProgram("rping", "-c", "-a", HOST, "-p", port, "-C", "5", "-S", size, "-V", "-v")) {
        // It prints a ping only once it is validated, but may exit with 0 after a disconnect.
        assertThat(rping.succeed()).contains("ping data: rdma-ping-4: ");
      }
    }
  }

  @Test
  void rpingEchoesOurClient() throws Exception {
    try (CProgram rping = new CProgram("rping", "-s", "-a", HOST, "-p", "7174", "-V", "-v")) {
      rping.awaitListening();

      assertThat(Printed.by(() -> Rping.ping(node, "rdma://" + HOST + ":7174", 5)))
          .hasSize(5)
          .endsWith("ping data: rdma-ping-4");
      assertThat(rping.succeed()).contains("server ping data: rdma-ping-4");
    }
  }

  @Test
  void rdmaClientGetsItsReply() throws Exception {
    Region reply = node.allocate(16);
    List<byte[]> requests = new CopyOnWriteArrayList<>();
    Server server =
        node.listenRaw(
                ANY_PORT,
                ONE_MESSAGE,
                client ->
                    client
                        .receive()
                        .doOnNext(request -> requests.add(request.bytes()))
                        .concatMap(_ -> client.send(reply)))
            .block(PATIENCE);

    try (CProgram client = new CProgram("rdma_client", "-s", HOST, "-p", portOf(server))) {
      assertThat(client.succeed()).contains("rdma_client: end 0");
    }
    assertThat(requests).containsExactly(new byte[16]);
  }

  @Test
  void rdmaServerRepliesAndDisconnects() throws Exception {
    try (CProgram server = new CProgram("rdma_server", "-s", HOST, "-p", "7471")) {
      server.awaitListening();
      RawConnection connection =
          node.connectRaw("rdma://" + HOST + ":7471", ONE_MESSAGE).block(PATIENCE);

      List<byte[]> replies =
          connection
              .send(node.allocate(16))
              .thenMany(connection.receive())
              .map(RawMessage::bytes)
              .collectList()
              .block(PATIENCE);

      assertThat(replies).containsExactly(new byte[16]);
      assertThat(server.succeed()).contains("rdma_server: end 0");
    }
  }

  @Test
  void theExamplesRunOnARealDevice() {
    String[] arguments = {ANY_PORT};

    assertThat(Printed.by(() -> PlainVerbs.main(arguments))).contains("Received: Hello, verbs");
    assertThat(Printed.by(() -> KeyValueTable.main(arguments))).contains("Japan: Tokyo");
    if (System.getenv("SOFT_RDMA").equals("rxe")) {
      assertThat(Printed.by(() -> RemoteCounter.main(arguments)))
          .contains("The counter is at 300.");
    }
  }

  private static String portOf(Server server) {
    return String.valueOf(Address.parse(server.address()).port());
  }
}
