package io.sluice;

import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static io.sluice.Services.echoing;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.SelfSignedCertificate;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What only one device has: TLS and bare sockets on tcp, and shm's directory. */
class SecurityTest implements Services {
  private static SslContext serverTls;
  private static SslContext clientTls;

  @AutoClose private final Rig rig = new Rig("tcp");

  @Override
  public Rig rig() {
    return rig;
  }

  @BeforeAll
  @SuppressWarnings("deprecation") // Its successor is a library of its own.
  static void makeCertificate() throws Exception {
    SelfSignedCertificate own = new SelfSignedCertificate("localhost", "EC", 256);
    serverTls = SslContextBuilder.forServer(own.key(), own.cert()).build();
    clientTls = SslContextBuilder.forClient().trustManager(own.cert()).build();
    own.delete();
  }

  private static String byName(Server server) {
    return "tcp://localhost:" + Address.parse(server.address()).port();
  }

  @Test
  void tlsCarriesCallsOnSeveralPollers() {
    Node node = rig.node(Rig.settings().tls(serverTls).tls(clientTls).pollers(2));
    Server server = serve(node, echoing());
    String large = "x".repeat(300_000);

    for (int i = 0; i < 3; i++) {
      assertThat(await(node.client(byName(server)).call(ECHO, large))).isEqualTo(large);
    }
  }

  @Test
  void aBurstOfTlsHandshakesLetsCallsPassBetweenThem() {
    int burst = 100;
    Node node = rig.node(Rig.settings().tls(serverTls).tls(clientTls).slotBytes(256));
    String address = byName(serve(node, echoing()));
    Connection open = await(node.connect(address));
    AtomicInteger connected = new AtomicInteger();
    Mono<Long> calls = open.call(ECHO, "").repeat(() -> connected.get() < burst).count();
    Mono<Void> connects =
        Flux.range(0, burst)
            .flatMap(_ -> node.connect(address))
            .doOnNext(_ -> connected.incrementAndGet())
            .then();

    // All is on one poller, so this counts its turns. A handshake has several steps, and a call
    // takes a few turns.
    assertThat(
            await(connects.thenReturn(0L).zipWith(calls, Long::sum).subscribeOn(open.scheduler())))
        .isGreaterThan(burst);
  }

  @Test
  void tlsNeverFallsBackToPlainTextOrAnUnprovedServer() throws Exception {
    Server secure = serve(rig.node(Rig.settings().tls(serverTls)), echoing());
    Node trusting = rig.node(Rig.settings().tls(clientTls));
    Node distrusting = rig.node(Rig.settings().tls(SslContextBuilder.forClient().build()));

    for (var attempt :
        List.of(
            rig.node().connect(byName(secure)),
            trusting.connect(byName(serve(echoing()))),
            distrusting.connect(byName(secure)),
            trusting.connect(secure.address()),
            trusting.serve(rig.freshAddress(), echoing().build()))) {
      assertThat(failureOf(attempt)).hasMessageContaining("TLS");
    }
    assertThat(await(trusting.client(byName(secure)).call(ECHO, "ok"))).isEqualTo("ok");
  }

  @Test
  void aSocketThatSendsJunkIsClosedAndASilentOneHoldsNobodyUp() throws IOException {
    Node servers = rig.node(Rig.settings().maxHandshakes(1));
    Server server = serve(servers, echoing());
    int port = Address.parse(server.address()).port();

    try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port);
        Socket browser = new Socket(InetAddress.getLoopbackAddress(), port)) {
      browser.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      browser.setSoTimeout((int) Rig.PATIENCE.toMillis());

      assertThat(browser.getInputStream().readAllBytes()).hasSizeLessThan(64);
      assertThat(await(rig.node().client(server.address()).call(ECHO, "ok"))).isEqualTo("ok");
    }
    eventually(() -> servers.counters().get(Counter.CONNECTIONS_OPENED) == 1);
  }

  @Test
  void shmPeersMeetOnlyInTheSameDirectory(@TempDir Path folder) {
    Settings.Builder here = Rig.settings().shmDirectory(folder.resolve("here"));
    Settings.Builder elsewhere = Rig.settings().shmDirectory(folder.resolve("elsewhere"));
    await(rig.node(here).serve("shm://orders", echoing().build()));

    assertThat(await(rig.node(here).client("shm://orders").call(ECHO, "ok"))).isEqualTo("ok");
    Rig.assertFails(rig.node(elsewhere).connect("shm://orders"), ErrorCode.UNAVAILABLE);
    rig.close();
  }
}
