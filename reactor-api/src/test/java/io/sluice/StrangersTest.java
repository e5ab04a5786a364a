package io.sluice;

import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Services.ECHO;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.processes.Footprint;
import io.sluice.transport.Limits;
import io.sluice.transport.link.Hello;
import io.sluice.verbs.Address;
import io.sluice.verbs.LinkLayer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Crowds at a listener: honest ones get in, and the others stay within the stated limits. */
class StrangersTest {
  private static final byte[] SECRET = Rig.randomBytes(32, 1);
  private static final byte[] GREETING = {'S', 'L', 'U', 'I', 'C', 'E', 0, 1};
  private static final int LIMIT = 1024;
  private static final int CROWD = LIMIT + 400;

  /** For sockets that the poller has yet to get to. */
  private static final int SLACK = 150;

  private final Rig rig = new Rig("tcp");
  private final List<Socket> sockets = new ArrayList<>();

  @AfterEach
  void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    rig.close();
  }

  private static Settings.Builder small() {
    return Rig.settings().depth(2).slotBytes(1024).peerTimeout(Rig.PATIENCE);
  }

  private Socket dial(Server server) throws IOException {
    sockets.add(
        new Socket(InetAddress.getLoopbackAddress(), Address.parse(server.address()).port()));
    sockets.getLast().setSoTimeout((int) Rig.PATIENCE.toMillis() / 2);
    sockets.getLast().setTcpNoDelay(true);
    return sockets.getLast();
  }

  private static byte[] packet(int type, int flags, Object... parts) {
    byte[] body = WireBytes.bytes(parts);
    return WireBytes.bytes(8 + body.length, (byte) type, (byte) flags, (short) 0, 0, body);
  }

  /** Sends CONNECT, waits for the answer, and sends READY. */
  private Socket sayHello(Server server, int features) throws IOException {
    Socket socket = dial(server);
    byte[] hello = Hello.of(Limits.DEFAULT, features, 0, 0).encode();
    socket.getOutputStream().write(WireBytes.bytes(GREETING, packet(1, 0, 7, hello)));
    assertThat(socket.getInputStream().readNBytes(GREETING.length + 5)).endsWith(2);
    socket.getOutputStream().write(packet(4, 0));
    return socket;
  }

  private interface Stranger {
    void visit() throws IOException;
  }

  /** The descriptors that the server holds right after a crowd, none of whom has hung up. */
  private long heldForACrowd(Node servers, Stranger stranger) throws IOException {
    long before = Footprint.of(servers).descriptors();
    for (int i = 0; i < CROWD; i++) {
      stranger.visit();
    }
    return Footprint.of(servers).descriptors() - before - CROWD;
  }

  @ParameterizedTest
  @CsvSource({"shm, false", "shm, true", "tcp, false", "tcp, true"})
  void aThousandHonestConnectsAtOnceAllGetIn(String scheme, boolean secret, @TempDir Path rings) {
    Settings.Builder settings = small().shmDirectory(rings);
    if (secret) {
      settings.secret(SECRET);
    }
    Node clients = rig.node(settings);
    Scheduler clientsPoller =
        await(
                rig.node(settings)
                    .serve(new Rig(scheme).freshAddress(), echoing().build())
                    .flatMap(other -> clients.connect(other.address())))
            .scheduler();
    long pinned = clients.counters().get(Counter.PINNED_BYTES);
    CompletableFuture<Boolean> allDialled = new CompletableFuture<>();
    AtomicInteger requests = new AtomicInteger();
    Node servers =
        rig.node(settings.accept(_ -> allDialled.join() && requests.incrementAndGet() > 0));
    String address =
        await(servers.serve(new Rig(scheme).freshAddress(), echoing().build())).address();

    CompletableFuture<Long> answered =
        Flux.range(0, 1000)
            .flatMap(_ -> clients.connect(address).flatMap(one -> one.call(ECHO, "in")), 1000)
            .count()
            .toFuture();
    try {
      // Until it is answered, an initiator has only its 128 bytes of scratch.
      eventually(
          () ->
              answered.isDone()
                  || clients.counters().get(Counter.PINNED_BYTES) == pinned + 128_000);
      // The clients stand still while the server answers, so that all handshakes overlap.
      Mono.delay(Duration.ofMillis(300), clientsPoller)
          .doOnNext(
              _ -> {
                allDialled.complete(true);
                eventually(() -> requests.get() == 1000);
              })
          .block();
    } finally {
      allDialled.complete(true);
    }

    assertThat(await(Mono.fromFuture(answered))).isEqualTo(1000);
    rig.close();
  }

  @Test
  void peersThatNeverSayHelloKeepNoDescriptorOnceTheyHaveMadeWay() throws IOException {
    Node servers = rig.node(small());
    Server server = await(servers.serve(rig.freshAddress(), echoing().build()));

    Client client = rig.node(small()).client(server.address());
    long before = Footprint.of(servers).descriptors();

    for (int i = 0; i < CROWD; i++) {
      dial(server).getOutputStream().write(GREETING);
    }

    // Once the client is in, everyone before it has been accepted.
    assertThat(await(client.call(ECHO, "in"))).isEqualTo("in");
    assertThat(Footprint.of(servers).descriptors() - before - CROWD).isLessThan(LIMIT + SLACK);
  }

  @Test
  void peersThatNeverProveTheSecretKeepNoDescriptorOnceTheyHaveMadeWay() throws IOException {
    Node servers = rig.node(small().secret(SECRET).maxHandshakes(10));
    Server server = await(servers.serve(rig.freshAddress(), echoing().build()));

    assertThat(heldForACrowd(servers, () -> sayHello(server, Hello.NEEDS_SECRET)))
        .isLessThan(SLACK);
    Client client = rig.node(small().secret(SECRET)).client(server.address());
    assertThat(await(client.call(ECHO, "in"))).isEqualTo("in");
  }

  @Test
  void socketsThatLingerAfterTheirConnectionAreLimited() throws IOException {
    Node servers = rig.node(small());
    Server server = await(servers.listen(rig.freshAddress(), _ -> Mono.never()));
    byte[] unknownKindOfMessage = packet(6, 1, 99);

    long held =
        heldForACrowd(
            servers, () -> sayHello(server, 0).getOutputStream().write(unknownKindOfMessage));

    assertThat(held).isLessThan(LIMIT + SLACK);
    eventually(() -> servers.counters().get(Counter.CONNECTIONS_OPENED) == CROWD);
  }

  @Test
  void aPeerThatNeverSaysHelloIsDroppedAfterConnectTimeout() throws IOException {
    Node servers = rig.node(small().connectTimeout(Duration.ofMillis(200)));
    Socket silent = dial(await(servers.serve(rig.freshAddress(), echoing().build())));
    // Less than the time that a listener allows when it is given none.
    silent.setSoTimeout(9_000);

    assertThat(silent.getInputStream().readAllBytes().length).isLessThanOrEqualTo(GREETING.length);
  }

  @Test
  void withNoSecretAHandshakeThatHasNotStalledKeepsItsPlace() {
    SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);
    network.await(
        network.node("server", small().maxHandshakes(1)).serve("sim://a", echoing().build()));
    Node node = network.node("client", small());
    network.await(node.connectRaw("sim://a", MockPeer.saying(WireBytes.hello())));

    assertThat(
            network.await(
                node.connect("sim://a")
                    .then(Mono.just("in"))
                    .onErrorResume(e -> Mono.just(e.getMessage()))))
        .contains("maxHandshakes");
    network.advance(Duration.ofSeconds(1));
    network.await(node.connect("sim://a"));
  }

  @Test
  void aHandshakeMayTakeAsLongAsConnectTimeoutAllows() {
    SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);
    network.await(network.node("server", small()).serve("sim://a", echoing().build()));
    CompletableFuture<Connection> connect =
        network.node("client", small()).connect("sim://a").toFuture();

    // Only the client runs.
    for (int second = 0; second < Rig.PATIENCE.toSeconds() - 1; second++) {
      network.poller("client").doAllWork();
      network.wires().deliverDue();
      network.spend(Duration.ofSeconds(1));
    }
    network.settle();

    assertThat(connect).isCompleted();
  }
}
