package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Access;
import io.sluice.Client;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/** The smallest form of each bug that the campaign has found. */
class FoundBySeedsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private static final Route.Channel<Integer, Integer> CHANNEL =
      Route.channel("channel", Codec.int32(), Codec.int32());
  private static final Route.Call<Integer, Integer> UNKNOWN =
      Route.call("unknown", Codec.int32(), Codec.int32());

  private Simulation simulation;
  private Host server;
  private Host client;
  private Connection near;
  private Connection far;

  @BeforeEach
  void connect(Simulation given) {
    simulation = given;
    server = simulation.host("server", node -> node.listen("sim://far", this::accept));
    client = simulation.host("client");
    near = simulation.await(client.node().connect("sim://far"));
    simulation.runUntil(() -> far != null, SECOND);
  }

  private Mono<Void> accept(Connection connection) {
    far = connection;
    return Mono.never();
  }

  private void assertFails(Mono<?> result, ErrorCode code) {
    assertThatThrownBy(() -> simulation.await(result, SECOND))
        .isInstanceOfSatisfying(SluiceException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @SimulatedTest(seeds = 1)
  void anExchangeCancelledAtOnceEndsThePeersReceive() {
    near.exchange(Flux.never(), Codec.int32()).subscribe().dispose();
    assertFails(far.receive(Codec.int32()).then(), ErrorCode.CANCELLED);
  }

  @SimulatedTest(seeds = 1)
  void anExchangeCancelledAsItsReceiptArrivesEndsThePeersReceive() {
    Disposable exchange = near.exchange(Flux.just(1), Codec.int32()).subscribe();
    Flux<Integer> received =
        far.receive(Codec.int32())
            .doOnNext(
                _ -> {
                  client.pause();
                  simulation.after(Duration.ofMillis(1), exchange::dispose);
                  simulation.after(Duration.ofMillis(2), client::resume);
                });
    assertFails(received.then(), ErrorCode.CANCELLED);
  }

  @SimulatedTest(seeds = 1)
  void aSendCancelledAtOnceIsNotStillUnderWay() {
    near.send(Flux.never(), Codec.int32()).subscribe().dispose();
    assertFails(near.send(Flux.just(1), Codec.int32()), ErrorCode.CANCELLED);
  }

  @SimulatedTest(seeds = 1)
  void aMessageThatTheDeviceRefusesEndsTheConnectionNotJustOneStream() {
    far.receive(Codec.bytes()).onErrorComplete().subscribe();
    simulation.run(Duration.ofMillis(1));
    client.device().failCall(Verb.POST_SEND, 1, VerbsException.Reason.FAILED);
    // The second does not fit the first's slot, so that is posted during its write.
    Flux<byte[]> messages = Flux.just(new byte[8], new byte[36_840]);
    assertFails(near.send(messages, Codec.bytes()), ErrorCode.DEVICE_FAILED);
    assertFails(near.onClose(), ErrorCode.DEVICE_FAILED);
  }

  @SimulatedTest(seeds = 1)
  void aChannelThatSaysItNeverRanDoesNotOpenLater() {
    AtomicInteger runs = new AtomicInteger();
    Service service =
        Service.builder()
            .channel(CHANNEL, (_, _) -> Mono.fromRunnable(runs::incrementAndGet))
            .build();
    simulation.await(server.node().serve("sim://service", service));
    Connection connection = simulation.await(client.node().connect("sim://service"));
    server.pause();
    // Each takes a credit, until none is left.
    for (int i = 0; i < 20; i++) {
      connection.call(UNKNOWN, 1).onErrorComplete().subscribe();
      simulation.run(Duration.ofMillis(1));
    }
    Flux<Integer> late = connection.withDeadline(SECOND).channel(CHANNEL, Flux.empty());
    assertThatThrownBy(() -> simulation.await(late.then()))
        .isInstanceOfSatisfying(SluiceException.class, e -> assertThat(e.neverRan()).isTrue());
    server.resume();
    simulation.run(SECOND);
    assertThat(runs).hasValue(0);
  }

  @SimulatedTest(seeds = 1)
  void aCallCancelledWhileItWaitsForAConnectionDropsNoError() {
    Client closed = client.node().client("sim://far");
    closed.close();
    List<Throwable> dropped = new ArrayList<>();
    Hooks.onErrorDropped(dropped::add);
    try {
      closed
          .withDeadline(SECOND)
          .call(UNKNOWN, 1)
          .subscribe(null, null, null, Subscription::cancel);
    } finally {
      Hooks.resetOnErrorDropped();
    }
    assertThat(dropped).isEmpty();
  }

  @SimulatedTest(seeds = 20)
  void aTransferCutOffByAnOrderlyCloseFailsAsClosed() {
    RemoteRegion remote = far.expose(server.node().allocate(8), Access.REMOTE_READ).remote();
    Region local = client.node().allocate(8);
    far.close();
    assertFails(near.read(remote, 0, local).repeat().then(), ErrorCode.CLOSED);
  }
}
