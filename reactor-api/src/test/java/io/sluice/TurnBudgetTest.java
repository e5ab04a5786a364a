package io.sluice;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SteppedNetwork.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.test.subscriber.TestSubscriber;

/** Slow callbacks of one kind, on a virtual clock, leave the rest of the poller's work its turn. */
@ParameterizedClass
@EnumSource(Port.class)
class TurnBudgetTest {
  private static final Duration SLOW = Duration.ofMillis(1);

  /** As numbers, they fit one slot. */
  private static final int CALLBACKS = 1500;

  /** The clock is read once in 64 quick callbacks, so that many may pass when they turn slow. */
  private static final int LONGEST_WAIT = 2 * 64;

  private static final Route.Channel<Integer, Integer> UPLOAD =
      Route.channel("upload", Codec.int32(), Codec.int32());

  @Parameter Port port;

  private final List<List<Integer>> uploads = new ArrayList<>();
  private SteppedNetwork network;
  private Rig.Pair pair;
  private Connection neighbour;
  private Scheduler scheduler;
  private int slowCallbacks;

  /**
   * Work that starts again whenever it is done, and counts the slow callbacks that it waits for.
   */
  private final class Witness implements Runnable {
    private final String name;
    private final Consumer<Runnable> start;
    private int lastServed;
    private int longestWait;

    Witness(String name, Consumer<Runnable> start) {
      this.name = name;
      this.start = start;
    }

    @Override
    public void run() {
      longestWait = Math.max(longestWait, slowCallbacks - lastServed);
      lastServed = slowCallbacks;
      if (slowCallbacks < CALLBACKS) {
        start.accept(this);
      }
    }
  }

  @BeforeEach
  void connect() {
    network = SteppedNetwork.on(port);
    pair =
        network.pair(
            Settings.builder().maxStreams(CALLBACKS),
            Service.builder()
                .call(MockPeer.ECHO, (_, text) -> Mono.just(text))
                .call(Services.ASK, (_, _) -> Mono.<String>never().doOnCancel(this::beSlow))
                .channel(UPLOAD, (_, numbers) -> uploadSlowly(numbers).ignoreElements())
                .build());
    neighbour = network.await(network.node("other", Settings.builder()).connect("sim://server"));
    scheduler = pair.server().scheduler();
  }

  private void beSlow() {
    slowCallbacks++;
    network.spend(SLOW);
  }

  private Flux<Integer> uploadSlowly(Flux<Integer> numbers) {
    List<Integer> upload = new ArrayList<>();
    uploads.add(upload);
    return numbers.doOnNext(upload::add).doOnNext(_ -> beSlow());
  }

  private static Flux<Integer> numbers() {
    return Flux.range(0, CALLBACKS);
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private Witness calls() {
    return new Witness(
        "calls", done -> neighbour.call(MockPeer.ECHO, "").subscribe(_ -> done.run()));
  }

  private Witness tasks() {
    return new Witness("tasks", scheduler::schedule);
  }

  private Witness timers() {
    return new Witness("timers", done -> scheduler.schedule(done, 1, NANOSECONDS));
  }

  private void turnUntil(BooleanSupplier condition) {
    for (int turns = 0; !condition.getAsBoolean(); turns++) {
      assertThat(turns).as("turns").isLessThan(100 * CALLBACKS);
      network.turn();
    }
  }

  private void assertServedDuring(Runnable slowWork, Witness... witnesses) {
    List.of(witnesses).forEach(Witness::run);
    // Quick turns first, after which the poller looks at the clock least often.
    for (int turns = 0; turns < 100; turns++) {
      network.turn();
    }
    slowWork.run();
    turnUntil(() -> slowCallbacks == CALLBACKS);
    network.advance(SLOW);
    for (Witness witness : witnesses) {
      assertThat(witness.lastServed).as(witness.name).isEqualTo(CALLBACKS);
      assertThat(witness.longestWait)
          .as("slow callbacks that %s waited for", witness.name)
          .isLessThanOrEqualTo(LONGEST_WAIT);
    }
  }

  @Test
  void aSlowSubscriberLeavesTheOthersTheirTurn() {
    assertServedDuring(
        () -> pair.client().channel(UPLOAD, numbers()).subscribe(), calls(), tasks(), timers());
    assertThat(uploads).containsExactly(upTo(CALLBACKS));
  }

  @Test
  void aSlowSourceLeavesTheOthersTheirTurn() {
    var received = pair.client().receive(Codec.int32()).take(CALLBACKS).collectList().toFuture();
    assertServedDuring(
        () -> pair.server().send(numbers().doOnNext(_ -> beSlow()), Codec.int32()).subscribe(),
        calls(),
        tasks(),
        timers());
    assertThat(received).isCompletedWithValue(upTo(CALLBACKS));
  }

  @Test
  void aTopicsSlowSourceLeavesTheOthersTheirTurn() {
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 1);
    var received = topic.deliveries().map(Topic.Delivery::message).collectList().toFuture();

    assertServedDuring(
        () -> scheduler.schedule(topic.publishAndEnd(numbers().doOnNext(_ -> beSlow()))::subscribe),
        calls(),
        tasks(),
        timers());

    assertThat(received).isCompletedWithValue(upTo(CALLBACKS));
  }

  @Test
  void aHeldSourceThatAPollerResumesLeavesTheOthersTheirTurn() {
    Topic<Integer> topic = Topic.holding(Codec.int32(), 1000);
    topic.publishAndEnd(numbers().doOnNext(_ -> beSlow())).subscribe();

    assertServedDuring(
        () -> scheduler.schedule(topic.deliveries()::subscribe), calls(), tasks(), timers());
  }

  @Test
  void aSlowSubscriberToALongBacklogLeavesTheOthersTheirTurn() {
    Topic<Integer> topic = Topic.holding(Codec.int32(), CALLBACKS);
    TestSubscriber<Object> slow = TestSubscriber.builder().initialRequest(0).build();
    topic.deliveries().doOnNext(_ -> beSlow()).subscribe(slow);
    topic.publishAndEnd(numbers()).subscribe();

    assertServedDuring(
        () -> scheduler.schedule(() -> slow.request(CALLBACKS)), calls(), tasks(), timers());

    assertThat(slow.isTerminatedComplete()).isTrue();
  }

  @Test
  void slowTasksLeaveTheOthersTheirTurn() {
    assertServedDuring(
        () -> upTo(CALLBACKS).forEach(_ -> scheduler.schedule(this::beSlow)), calls(), ticks());
  }

  @Test
  void theSlowCallbacksOfAConnectionThatClosesLeaveTheOthersTheirTurn() {
    upTo(CALLBACKS).forEach(_ -> Ending.of(pair.client().call(Services.ASK, "")));
    network.settle();
    var toldBeforeOnClose =
        pair.server().onClose().then(Mono.fromSupplier(() -> slowCallbacks)).toFuture();

    assertServedDuring(
        pair.client().shutdown(Duration.ZERO)::subscribe, calls(), tasks(), timers());

    assertThat(toldBeforeOnClose).isCompletedWithValue(CALLBACKS);
  }

  @Test
  void aCrowdThatWaitsForOneCloseLeavesTheOthersTheirTurn() {
    upTo(CALLBACKS).forEach(_ -> pair.server().onClose().subscribe(null, null, this::beSlow));

    assertServedDuring(
        pair.client().shutdown(Duration.ZERO)::subscribe, calls(), tasks(), timers());
  }

  @Test
  void aBurstOfConnectsAtASlowAcceptHookLeavesTimersTheirTurn() {
    Node guarded =
        network.node(
            "guarded",
            Settings.builder()
                .accept(
                    _ -> {
                      beSlow();
                      return false;
                    }));
    network.await(guarded.listen("sim://guarded", _ -> Mono.never()));
    Node crowd = network.node("crowd", Settings.builder().slotBytes(256));
    Witness timers =
        new Witness(
            "timers", done -> network.poller("guarded").newTimer(done).start(Duration.ofNanos(1)));
    Flux<Connection> connects =
        numbers().flatMap(_ -> crowd.connect("sim://guarded").onErrorComplete(), 500);

    assertServedDuring(connects::subscribe, timers);
  }

  /** A timer that is started again on the poller, since a new one is started by a task. */
  private Witness ticks() {
    return new Witness(
        "timers", done -> network.poller("server").newTimer(done).start(Duration.ofNanos(1)));
  }

  @Test
  void slowTimersLeaveTheOthersTheirTurn() {
    assertServedDuring(
        () -> {
          upTo(CALLBACKS).forEach(_ -> scheduler.schedule(this::beSlow, 1, NANOSECONDS));
          network.spend(SLOW);
        },
        calls(),
        tasks());
  }

  @Test
  void slotsThatAreReadOverManyTurnsDeliverEachMessageOnceAndInOrder() {
    Ending first = Ending.of(pair.client().channel(UPLOAD, numbers()));
    Ending second = Ending.of(pair.client().channel(UPLOAD, numbers()));

    turnUntil(() -> slowCallbacks > 0);
    assertThat(slowCallbacks).isLessThanOrEqualTo(LONGEST_WAIT);
    network.settle();

    assertThat(uploads).containsExactly(upTo(CALLBACKS), upTo(CALLBACKS));
    assertThat(List.of(first.now(), second.now())).containsOnly(Ending.COMPLETED);
  }

  @Test
  void aSubscriberThatTakesLongerThanThePeerTimeoutOverASlotKeepsItsConnection() {
    int count = 30_000;
    Ending ending =
        Ending.of(
            pair.server()
                .receive(Codec.int32())
                .doOnNext(_ -> network.spend(Duration.ofMillis(10)))
                .take(count));
    Ending sent = Ending.of(pair.client().send(Flux.range(0, count), Codec.int32()));

    network.settle();

    assertThat(List.of(ending.now(), sent.now())).containsOnly(Ending.COMPLETED);
    assertThat(network.await(pair.client().call(MockPeer.ECHO, "alive"))).isEqualTo("alive");
  }

  @Test
  void aSlotThatIsPartReadWhenTheConnectionIsLostIsFinishedBeforeTheError() {
    Ending ending = Ending.of(uploadSlowly(pair.server().receive(Codec.int32())));
    pair.client()
        .send(numbers().concatWith(Mono.never()), Codec.int32())
        .onErrorComplete()
        .subscribe();
    turnUntil(() -> slowCallbacks > LONGEST_WAIT);
    assertThat(pair.client().counters().get(Counter.MESSAGES_SENT)).isEqualTo(CALLBACKS);
    assertThat(slowCallbacks).isLessThan(CALLBACKS);

    network.stop("client");
    network.advance(Duration.ofSeconds(1));

    assertThat(uploads).containsExactly(upTo(CALLBACKS));
    assertThat(ending.now()).isEqualTo(ErrorCode.CONNECTION_LOST);
  }
}
