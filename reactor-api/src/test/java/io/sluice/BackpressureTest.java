package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sluice.fabrics.SimulatedHost;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.subscriber.TestSubscriber;

/** Credits and demand, watched step by step on a virtual clock. */
@ParameterizedClass
@EnumSource(names = {"ROCE", "IWARP"})
class BackpressureTest {
  private static final int DEPTH = 4;
  private static final int SLOT_BYTES = 4096;
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final byte[] MESSAGE = new byte[200];
  private static final Route.Stream<Integer, byte[]> ENDLESS =
      Route.stream("endless", Codec.int32(), Codec.bytes());

  private final SteppedNetwork network;
  private final AtomicLong emitted = new AtomicLong();
  private final AtomicInteger cancelled = new AtomicInteger();
  private final Flux<byte[]> endless =
      Flux.<byte[]>generate(sink -> sink.next(MESSAGE))
          .doOnNext(_ -> emitted.incrementAndGet())
          .doOnCancel(cancelled::incrementAndGet);

  BackpressureTest(LinkLayer profile) {
    network = new SteppedNetwork(profile);
  }

  private Rig.Pair pair() {
    return network.pair(
        Settings.builder().depth(DEPTH).slotBytes(SLOT_BYTES).peerTimeout(SECOND),
        Service.builder().stream(ENDLESS, (_, _) -> endless).build());
  }

  private Rig.Pair slowPair() {
    Rig.Pair pair = pair();
    network.wires().bandwidth(200_000);
    return pair;
  }

  @AfterEach
  void noReceiverWasUnreadyAndNoQueueOverran() {
    assertThat(network.wires().receiverNotReadyCount()).isZero();
    assertThat(network.wires().overrunCount()).isZero();
  }

  @Test
  void requestsUpstreamStopAtZeroCqCreditsThoughPeerCreditsHaveReturned() {
    Rig.Pair pair = pair();
    Counters counters = pair.client().counters();
    SimulatedHost sender = network.wires().host("client");
    AtomicLong requested = new AtomicLong();
    List<Integer> received = new ArrayList<>();
    pair.server().receive(Codec.int32()).subscribe(received::add);
    network.settle();

    sender.withholdSendCompletions();
    long postedBefore = counters.get(Counter.WORK_REQUESTS);
    CompletableFuture<Void> sent =
        pair.client()
            .send(Flux.range(0, 50_000).doOnRequest(requested::addAndGet), Codec.int32())
            .toFuture();
    network.settle();
    long requestedAtStall = requested.get();
    network.advance(Duration.ofMillis(500));

    assertThat(counters.get(Counter.CQ_CREDITS)).isZero();
    assertThat(counters.get(Counter.PEER_CREDITS)).isPositive();
    assertThat(counters.get(Counter.WORK_REQUESTS) - postedBefore).isEqualTo(DEPTH + 1);
    assertThat(counters.get(Counter.NO_CQ_CREDIT_NANOS)).isEqualTo(500_000_000);
    assertThat(requested).hasValue(requestedAtStall);
    assertThat(requestedAtStall).isBetween(1L, (DEPTH + 2L) * SLOT_BYTES / 8);

    sender.releaseCompletions();
    network.settle();

    assertThat(sent).isCompleted();
    assertThat(received).isEqualTo(IntStream.range(0, 50_000).boxed().toList());
  }

  @Test
  void aSourceThatEmitsLaterIsNotAskedAgainWithoutACqCredit() {
    Rig.Pair pair = pair();
    SimulatedHost sender = network.wires().host("client");
    Sinks.Many<Integer> source = Sinks.many().multicast().directBestEffort();
    AtomicLong received = new AtomicLong();
    pair.server().receive(Codec.int32()).subscribe(_ -> received.incrementAndGet());
    pair.client().send(source.asFlux(), Codec.int32()).subscribe();
    sender.withholdSendCompletions();

    int taken = 0;
    for (network.settle(); source.tryEmitNext(taken).isSuccess(); network.settle()) {
      assertThat(++taken).isLessThan(DEPTH * SLOT_BYTES / 8);
    }
    assertThat(pair.client().counters().get(Counter.CQ_CREDITS)).isZero();

    sender.releaseCompletions();
    network.settle();
    assertThat(received).hasValue(taken);
    assertThat(source.tryEmitNext(taken)).isEqualTo(Sinks.EmitResult.OK);
  }

  @Test
  void bothEndsRunOutOfCreditsAtOnceAndBothGoOn() {
    Rig.Pair pair = pair();
    List<Connection> ends = List.of(pair.client(), pair.server());
    List<SimulatedHost> hosts =
        List.of(network.wires().host("client"), network.wires().host("server"));
    List<CompletableFuture<Long>> counts =
        ends.stream().map(end -> end.receive(Codec.bytes()).count().toFuture()).toList();
    network.settle();

    hosts.forEach(SimulatedHost::withholdCompletions);
    ends.forEach(
        end -> end.send(endless.take(1000), Codec.bytes()).then(end.closeOutput()).subscribe());
    network.settle();
    assertThat(ends).allMatch(end -> end.counters().get(Counter.PEER_CREDITS) == 0);

    hosts.forEach(SimulatedHost::releaseCompletions);
    network.settle();
    assertThat(counts).allSatisfy(count -> assertThat(count).isCompletedWithValue(1000L));
  }

  @Test
  void dataThatOvertakesTheEstablishedEventIsDeliveredInOrder() {
    List<Integer> received = new ArrayList<>();
    network.await(
        network
            .node("server", Settings.builder())
            .listen("sim://server", peer -> peer.receive(Codec.int32()).doOnNext(received::add)));
    network
        .node("client", Settings.builder())
        .connect("sim://server")
        .flatMap(connection -> connection.send(Flux.just(1, 2, 3), Codec.int32()))
        .subscribe();
    Poller server = network.poller("server");
    int objectsBefore = network.wires().host("server").openObjects();

    // On a clock that stands still, doWork polls completions but never events.
    for (int turn = 0; turn < 100; turn++) {
      network.poller("client").doAllWork();
      boolean accepted = network.wires().host("server").openObjects() > objectsBefore + 1;
      int _ = accepted ? server.doWork() : server.doAllWork();
    }

    assertThat(received).containsExactly(1, 2, 3);
    assertThat(server.fabric().pollEvents(server.events())).as("events still waiting").isPositive();
  }

  @ParameterizedTest
  @ValueSource(longs = {Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MAX_VALUE / 2})
  void unboundedDemandOnASlowLinkKeepsMemoryBounded(long each) {
    Rig.Pair pair = slowPair();
    TestSubscriber<byte[]> subscriber = TestSubscriber.builder().initialRequest(each).build();
    pair.client().stream(ENDLESS, 0).subscribe(subscriber);

    long before = 0;
    for (int second = 0; second < 5; second++) {
      network.advance(SECOND);
      subscriber.request(each);
      long received = subscriber.getReceivedOnNext().size();
      assertThat(received).isGreaterThan(before + 500);
      assertThat((emitted.get() - received) * MESSAGE.length).isLessThan(2 * DEPTH * SLOT_BYTES);
      before = received;
    }
    assertThat(subscriber.isTerminated()).isFalse();
  }

  @Test
  void aCallCancelledWhileItsLargeRequestWaitsGivesUpItsPlaceAtOnce() {
    SteppedNetwork stepped = new SteppedNetwork(LinkLayer.ROCE);
    Route.Call<byte[], Integer> size = Route.call("size", Codec.bytes(), Codec.int32());
    Service service = Service.builder().call(size, (_, bytes) -> Mono.just(bytes.length)).build();
    Connection client = stepped.pair(Settings.builder().maxStreams(2), service).client();
    CompletableFuture<Integer> first = client.call(size, new byte[4 << 20]).toFuture();
    Disposable second = client.call(size, new byte[100_000]).subscribe();
    for (int turns = 0; turns < 5; turns++) {
      stepped.turn();
    }
    assertThat(first).isNotDone();

    second.dispose();
    stepped.turn();

    assertThat(stepped.await(client.call(size, new byte[3]))).isEqualTo(3);
    assertThat(first).isCompletedWithValue(4 << 20);
  }

  @Test
  void heartbeatsDemandAndCancelGetThroughALongBacklog() {
    Rig.Pair pair = slowPair();
    Duration twoWindows = Duration.ofMillis(200);
    for (int i = 0; i < 20; i++) {
      pair.client().stream(ENDLESS, 0).subscribe();
    }
    // One way only, so that the server hears nothing but credits and heartbeats.
    network.advance(SECOND.multipliedBy(5));

    // The server's demand and cancel share their direction with the backlog.
    pair.client().send(endless, Codec.bytes()).onErrorComplete().subscribe();
    TestSubscriber<byte[]> subscriber = TestSubscriber.builder().initialRequest(3).build();
    pair.server().receive(Codec.bytes()).subscribe(subscriber);
    network.advance(twoWindows);
    assertThat(subscriber.getReceivedOnNext()).hasSize(3);

    subscriber.cancel();
    network.advance(twoWindows);
    assertThat(cancelled).hasValue(1);
    assertThat(pair.client().onClose().toFuture()).isNotDone();
    assertThat(pair.server().onClose().toFuture()).isNotDone();
  }

  @Test
  void aStreamWhoseSubscriberStopsLeavesItsNeighbourTheWholeRate() {
    Rig.Pair pair = slowPair();
    AtomicLong received = new AtomicLong();
    pair.client().stream(ENDLESS, 0).subscribe(_ -> received.incrementAndGet());
    network.advance(SECOND.multipliedBy(2));
    long alone = received.getAndSet(0);

    TestSubscriber<byte[]> stalled = TestSubscriber.builder().initialRequest(10).build();
    pair.client().stream(ENDLESS, 0).subscribe(stalled);
    network.advance(SECOND.multipliedBy(2));

    assertThat(stalled.getReceivedOnNext()).hasSize(10);
    assertThat(alone).isGreaterThan(1500);
    assertThat(received.get()).isCloseTo(alone, withinPercentage(5));
  }

  @Test
  void busyStreamsShareASlowLinkByBytes() {
    Route.Stream<Integer, byte[]> sized = Route.stream("sized", Codec.int32(), Codec.bytes());
    Rig.Pair pair =
        network.pair(
            Settings.builder().depth(DEPTH).slotBytes(SLOT_BYTES),
            Service.builder().stream(sized, (_, size) -> Mono.just(new byte[size]).repeat())
                .build());
    network.wires().bandwidth(1_000_000);
    List<AtomicLong> shares = new ArrayList<>();
    for (int size : new int[] {100, 1000, 20_000}) {
      AtomicLong share = new AtomicLong();
      shares.add(share);
      pair.client().stream(sized, size).subscribe(message -> share.addAndGet(message.length));
    }
    network.advance(SECOND);

    assertThat(shares).allSatisfy(share -> assertThat(share).hasValueBetween(200_000, 500_000));
  }

  @Test
  void messagesQueuedAtACancelGoToTheDiscardHookOnceEach() {
    Rig.Pair pair = pair();
    Sinks.Many<Integer> source = Sinks.many().multicast().directBestEffort();
    List<Integer> received = new ArrayList<>();
    List<Integer> discarded = new ArrayList<>();
    Disposable receiving = pair.server().receive(Codec.int32()).subscribe(received::add);
    CompletableFuture<Void> sent =
        pair.client()
            .send(source.asFlux(), Codec.int32())
            .doOnDiscard(Integer.class, discarded::add)
            .toFuture();
    network.wires().host("client").withholdSendCompletions();
    int taken = 0;
    for (network.settle(); source.tryEmitNext(taken).isSuccess(); network.settle()) {
      taken++;
    }

    receiving.dispose();
    network.settle();

    assertThat(sent).isCompletedExceptionally();
    assertThat(discarded)
        .isNotEmpty()
        .isEqualTo(IntStream.range(received.size(), taken).boxed().toList());
  }
}
