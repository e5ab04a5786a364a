package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.transport.Limits;
import io.sluice.transport.link.Hello;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Who gets in. A peer that does not loses its own connection, and nobody else's. */
interface AdmissionCases extends Services {
  private static Settings.Builder withSecret(int seed) {
    return Rig.settings().secret(Rig.randomBytes(32, seed));
  }

  private static void assertWorks(Caller caller) {
    assertThat(await(caller.call(ECHO, "hi"))).isEqualTo("hi");
  }

  /** A peer that says hello, and then only what the test sends. */
  private static Mono<RawConnection> greet(Node node, Server server) {
    byte[] hello = Hello.of(Limits.DEFAULT, 0, 0, 0).encode();
    return node.connectRaw(server.address(), RawOptions.receives(4, 1024).withPrivateData(hello));
  }

  @Test
  default void theAcceptHookSeesEachPeerAndDecides() {
    List<Address> seen = new CopyOnWriteArrayList<>();
    Predicate<Address> firstOnly =
        peer -> {
          seen.add(peer);
          if (seen.size() == 3) {
            throw new IllegalStateException("a broken hook");
          }
          return seen.size() == 1;
        };
    Node servers = rig().node(Rig.settings().accept(firstOnly));
    Server server = serve(servers, echoing());
    Node node = rig().node();
    Connection admitted = await(node.connect(server.address()));

    assertThat(failureOf(node.client(server.address()).call(ECHO, "refused")))
        .returns(ErrorCode.REFUSED, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    try (Logs logs = new Logs("io.sluice.handler")) {
      assertFails(node.connect(server.address()), ErrorCode.REFUSED);
      assertThat(logs.at(Level.WARNING)).singleElement().asString().contains("a broken hook");
    }

    assertWorks(admitted);
    assertThat(seen).extracting(Address::name).containsOnly(Address.parse(server.address()).name());
    assertThat(servers.connections())
        .extracting(Connection::peerAddress)
        .containsExactly(seen.getFirst().toString());
  }

  @Test
  default void onlyAPeerThatProvesTheSecretReachesAHandler() {
    AtomicInteger reached = new AtomicInteger();
    Node servers = rig().node(withSecret(1));
    Server server =
        await(
            servers.listen(
                rig().freshAddress(),
                peer -> peer.send(Flux.just(reached.incrementAndGet()), Codec.int32())));

    assertFails(rig().node(withSecret(2)).connect(server.address()), ErrorCode.UNAUTHORIZED);
    assertFails(rig().node().connect(server.address()), ErrorCode.UNAUTHORIZED);
    Connection proved = await(rig().node(withSecret(1)).connect(server.address()));

    assertThat(await(proved.receive(Codec.int32()).collectList())).containsExactly(1);
    assertThat(servers.counters().get(Counter.CONNECTIONS_OPENED)).isOne();
  }

  @Test
  default void aClientWithASecretRefusesAServerWithout() {
    Client client = rig().node(withSecret(1)).client(serve(echoing()).address());

    assertThat(failureOf(client.call(ECHO, "")))
        .returns(ErrorCode.UNAUTHORIZED, SluiceException::code)
        .returns(true, SluiceException::neverRan);
  }

  @Test
  default void junkEndsItsOwnConnectionAlone() {
    Server server = serve(echoing());
    Node node = rig().node();
    Connection bystander = await(node.connect(server.address()));
    RawOptions notAHello = RawOptions.receives(4, 1024).withPrivateData(Rig.randomBytes(50, 1));

    failureOf(node.connectRaw(server.address(), notAHello));
    RawConnection babbler = await(greet(node, server));
    Region junk = node.allocate(100);
    junk.segment().fill((byte) 0x77);
    await(babbler.send(junk).onErrorComplete());
    await(babbler.onClose().onErrorComplete());

    assertWorks(bystander);
    assertWorks(node.client(server.address()));
  }

  @Test
  default void theOldestStalledHandshakeMakesWay() {
    Server server = serve(rig().node(Rig.settings().maxHandshakes(2)), echoing());
    Node node = rig().node();
    Connection bystander = await(node.connect(server.address()));
    assertWorks(bystander);
    RawConnection first = await(greet(node, server));
    await(greet(node, server));

    assertWorks(
        await(
            node.connect(server.address())
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, Duration.ofMillis(100)))
                .timeout(Rig.PATIENCE.dividedBy(2))));

    await(first.onClose().onErrorComplete());
    assertWorks(bystander);
  }

  @Test
  default void aPeerThatHasNotProvedTheSecretCostsLittleAndMakesWayForOneThatCan() {
    byte[] hello = Hello.of(Limits.DEFAULT, Hello.NEEDS_SECRET, 1, 2).encode();
    RawOptions unproved = RawOptions.receives(1, 256).withPrivateData(hello);
    Node node = rig().node(withSecret(1));

    for (var limited : List.of(withSecret(1).maxHandshakes(2), withSecret(1).maxConnections(2))) {
      Node servers = rig().node(limited);
      Server server = serve(servers, echoing());
      RawConnection oldest = await(node.connectRaw(server.address(), unproved));
      await(node.connectRaw(server.address(), unproved));
      assertThat(servers.counters().get(Counter.PINNED_BYTES)).isBetween(1L, 2 * 1024L);

      assertWorks(await(node.connect(server.address())));

      await(oldest.onClose().onErrorComplete());
    }
  }

  @Test
  default void aStalledHandshakeIsDroppedAfterConnectTimeout() {
    Node servers = rig().node(Rig.settings().connectTimeout(Duration.ofMillis(300)));

    await(
        greet(rig().node(), serve(servers, echoing()))
            .flatMap(RawConnection::onClose)
            .onErrorComplete());

    eventually(() -> servers.counters().get(Counter.ERRORS) == 1);
    assertThat(servers.counters().get(Counter.CONNECTIONS_OPENED)).isZero();
    eventually(() -> servers.counters().get(Counter.PINNED_BYTES) == 0);
  }

  @Test
  default void connectionsAreLimitedAtBothEnds() {
    Server server = serve(rig().node(Rig.settings().maxConnections(1)), echoing());
    Node limited = rig().node(Rig.settings().maxConnections(1));
    Connection only = await(limited.connect(server.address()));
    Node other = rig().node();

    for (Node node : List.of(limited, other)) {
      assertFails(node.connect(server.address()), ErrorCode.LIMIT_REACHED)
          .hasMessageContaining("maxConnections");
    }
    assertWorks(only);
    only.close();
    assertWorks(await(other.connect(server.address()).retry()));
  }
}
