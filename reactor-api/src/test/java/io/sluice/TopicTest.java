package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;

/** A topic's publishing side, which needs no device. */
class TopicTest {
  private final Topic<Integer> holding = Topic.holding(Codec.int32(), 2);

  @Test
  void aHoldingTopicRefusesMessagesWithNoSubscriberOrNoRoom() {
    assertThat(holding.tryPublish(0)).isFalse();

    StepVerifier.create(holding.deliveries().map(Topic.Delivery::message), 0)
        .then(
            () ->
                assertThat(List.of(1, 2, 3).stream().map(holding::tryPublish))
                    .containsExactly(true, true, false))
        .thenRequest(1)
        .expectNext(1)
        .then(() -> assertThat(holding.tryPublish(4)).isTrue())
        .then(holding::complete)
        .thenRequest(2)
        .expectNext(2, 4)
        .verifyComplete();
  }

  @Test
  void sourcesMayFollowOneAnotherButNotOverlap() {
    List<Integer> received = new ArrayList<>();
    holding.deliveries().map(Topic.Delivery::message).subscribe(received::add);
    Disposable first = holding.publish(Flux.just(1).concatWith(Flux.never())).subscribe();

    assertFails(holding.publish(Flux.just(2)), ErrorCode.INVALID_USE);
    first.dispose();
    StepVerifier.create(holding.publish(Flux.just(3).concatWith(Flux.error(new Exception("feed")))))
        .verifyErrorMessage("feed");
    await(holding.publish(Flux.just(4)).then(holding.publish(Flux.just(5))));

    assertThat(received).containsExactly(1, 3, 4, 5);
  }

  private Flux<Integer> messages() {
    return holding.deliveries().map(Topic.Delivery::message);
  }

  @Test
  void aHoldingTopicKeepsForTheNextSubscriberWhatNobodyHasHad() {
    holding.publishAndEnd(Flux.range(0, 10)).subscribe();

    assertThat(await(messages().take(3).collectList())).containsExactly(0, 1, 2);
    assertThat(await(messages().take(6).collectList())).containsExactly(3, 4, 5, 6, 7, 8);
    assertThat(await(messages().collectList())).containsExactly(9);
  }

  @Test
  void oneThatJoinsBeforeAStuckOneHasLeftGetsWhatThatNeverHad() {
    TestSubscriber<Integer> stuck = TestSubscriber.builder().initialRequest(1).build();
    messages().subscribe(stuck);
    holding.publishAndEnd(Flux.range(0, 6)).subscribe();

    var successor = messages().collectList().toFuture();
    stuck.cancel();

    assertThat(successor).isCompletedWithValue(List.of(1, 2, 3, 4, 5));
  }

  @Test
  void aFeedThatEndsItsTopicPassesItsFailureOnAfterTheBacklog() {
    Flux<Integer> feed = Flux.just(1, 2).concatWith(Flux.error(new Exception("feed")));

    StepVerifier.create(messages(), 0)
        .then(() -> holding.publishAndEnd(feed).onErrorComplete().subscribe())
        .thenRequest(3)
        .expectNext(1, 2)
        .verifyErrorMessage("feed");
    StepVerifier.create(messages()).verifyErrorMessage("feed");
  }

  @Test
  void cancellingSuchAFeedTellsTheSubscribersButARefusedOneEndsNothing() {
    Ending ending = Ending.of(messages());
    Disposable feeding = holding.publishAndEnd(Flux.never()).subscribe();

    assertFails(holding.publishAndEnd(Flux.just(1)), ErrorCode.INVALID_USE);
    assertThat(holding.subscribers()).isOne();
    feeding.dispose();

    assertThat(ending.now()).isEqualTo(ErrorCode.UNAVAILABLE);
  }

  @Test
  void aFeedThatIsRetriedKeepsItsSubscribers() {
    var received = messages().take(4).collectList().toFuture();
    Flux<Integer> feed = Flux.just(1, 2).concatWith(Flux.error(new Exception("feed")));

    holding.publish(feed).retry(1).onErrorComplete().subscribe();

    assertThat(received).isCompletedWithValue(List.of(1, 2, 1, 2));
  }

  @Test
  void aFeedMayFollowOneThatIsCancelledInMidMessage() {
    Disposable.Swap first = Disposables.swap();
    var received =
        messages()
            .doOnNext(
                message -> {
                  if (message == 1) {
                    first.dispose();
                    holding.publishAndEnd(Flux.just(2)).subscribe();
                  }
                })
            .collectList()
            .toFuture();
    Sinks.One<Integer> source = Sinks.one();
    first.update(holding.publish(source.asMono()).subscribe());

    source.tryEmitValue(1);

    assertThat(received).isCompletedWithValue(List.of(1, 2));
  }

  @Test
  void aMessageThatIsOnItsWayInWhenTheTopicEndsIsDelivered() {
    AtomicReference<Topic<Integer>> topic = new AtomicReference<>();
    Codec<Integer> ending =
        Codec.int32()
            .map(
                n -> n,
                n -> {
                  topic.get().complete();
                  return n;
                });
    topic.set(Topic.holding(ending, 2));
    var count = topic.get().deliveries().count().toFuture();

    assertThat(topic.get().tryPublish(1)).isTrue();

    assertThat(count).isCompletedWithValue(1L);
  }

  private static Integer overflow() {
    throw new StackOverflowError("planted");
  }

  @Test
  void anErrorFromASubscriberReachesNeitherThePublisherNorAnother() {
    var before = messages().collectList().toFuture();
    Ending thrower = Ending.of(messages().map(_ -> overflow()));
    var after = messages().collectList().toFuture();

    await(holding.publishAndEnd(Flux.range(0, 4)));

    assertThat(thrower.now()).isInstanceOf(StackOverflowError.class);
    assertThat(List.of(before.join(), after.join())).containsOnly(List.of(0, 1, 2, 3));
  }

  @Test
  void anErrorFromASourceDoesNotReachTheSubscriberThatMadeRoom() {
    Ending feed = Ending.of(holding.publish(Flux.range(0, 9).map(n -> n < 3 ? n : overflow())));

    var received = messages().collectList().toFuture();
    assertThat(holding.tryPublish(9)).isTrue();
    holding.complete();

    assertThat(feed.now()).isInstanceOf(StackOverflowError.class);
    assertThat(received).isCompletedWithValue(List.of(0, 1, 2, 9));
  }

  @Test
  void aSourceThatIgnoresBackpressureOverwritesNothing() {
    TestSubscriber<Integer> slow = TestSubscriber.builder().initialRequest(0).build();
    messages().subscribe(slow);
    TestPublisher<Integer> source =
        TestPublisher.createNoncompliant(TestPublisher.Violation.REQUEST_OVERFLOW);
    Ending feed = Ending.of(holding.publish(source));

    source.next(1, 2, 3);
    slow.request(9);

    assertThat(feed.now()).isEqualTo(ErrorCode.INVALID_USE);
    assertThat(slow.getReceivedOnNext()).containsExactly(1, 2);
  }

  /** At a cost for each that grew with their number, this would take hours. */
  @Test
  void aCrowdJoinsIsServedPastASlowSubscriberAndLeaves() {
    int crowd = 300_000;
    AtomicInteger deliveries = new AtomicInteger();
    TestSubscriber<Integer> slow = TestSubscriber.builder().initialRequest(0).build();
    messages().subscribe(slow);
    List<Disposable> all =
        IntStream.range(0, crowd)
            .mapToObj(_ -> holding.deliveries().subscribe(_ -> deliveries.incrementAndGet()))
            .toList();
    holding.publish(Flux.range(0, 100)).subscribe();

    IntStream.range(0, 5).forEach(_ -> slow.request(1));
    all.forEach(Disposable::dispose);

    assertThat(deliveries).hasValue((2 + 5) * crowd);
    assertThat(holding.subscribers()).isOne();
  }

  @Test
  void endingATopicCancelsItsSourceAndEndsLaterSubscribers() {
    AtomicBoolean cancelled = new AtomicBoolean();
    var publishing =
        holding.publish(Flux.<Integer>never().doOnCancel(() -> cancelled.set(true))).cache();
    publishing.onErrorComplete().subscribe();

    holding.complete();

    assertThat(cancelled).isTrue();
    assertFails(publishing, ErrorCode.CLOSED);
    assertFails(holding.publish(Flux.just(1)), ErrorCode.CLOSED);
    assertThat(await(holding.deliveries().count())).isZero();
    assertThat(holding.subscribers()).isZero();
  }

  @Test
  void aMessageThatDoesNotEncodeFailsItsSourceAlone() {
    Topic<Integer> topic = Topic.dropping(Codec.int32().map(n -> n, n -> 12 / n), 8);
    List<Integer> received = new ArrayList<>();
    topic.deliveries().map(Topic.Delivery::message).subscribe(received::add);

    assertFails(topic.publish(Flux.just(1, 0, 2)), ErrorCode.CODEC_FAILED);
    assertThat(topic.tryPublish(3)).isTrue();

    assertThat(received).containsExactly(12, 4);
  }

  @Test
  void subscribersThatJoinARunningHoldingTopicMissNothing() {
    Disposable publishing =
        holding
            .publish(Flux.range(0, Integer.MAX_VALUE).subscribeOn(Schedulers.boundedElastic()))
            .subscribe();
    Flux<List<Topic.Delivery<Integer>>> visits =
        Flux.range(0, 2000)
            .flatMap(
                _ ->
                    holding
                        .deliveries()
                        .subscribeOn(Schedulers.parallel())
                        .limitRate(2)
                        .take(5)
                        .collectList(),
                3);

    for (List<Topic.Delivery<Integer>> visit : await(visits.collectList())) {
      assertThat(visit).allMatch(delivery -> delivery.missed() == 0);
      assertThat(visit.getLast().message() - visit.getFirst().message()).isEqualTo(4);
    }
    publishing.dispose();
  }

  @Test
  void aSubscriberThatIsCountedGetsTheVeryNextMessage() {
    for (int round = 0; round < 300; round++) {
      Topic<Integer> topic = Topic.dropping(Codec.int32(), 1);
      var received = topic.deliveries().subscribeOn(Schedulers.single()).count().toFuture();
      while (topic.subscribers() == 0) {
        Thread.onSpinWait();
      }
      topic.tryPublish(round);
      topic.complete();

      assertThat(received.join()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyThreadsPublishAtOnceAndEachKeepsItsOrder(boolean holds) {
    int threads = 6;
    int each = 20_000;
    Topic<Integer> topic =
        holds ? Topic.holding(Codec.int32(), 64) : Topic.dropping(Codec.int32(), threads * each);
    var received = topic.deliveries().collectList().toFuture();

    try (var executor = Executors.newFixedThreadPool(threads)) {
      for (int thread = 0; thread < threads; thread++) {
        IntStream own = IntStream.range(thread * each, (thread + 1) * each);
        executor.execute(() -> own.forEach(n -> publishWhenThereIsRoom(topic, n)));
      }
    }
    topic.complete();

    int[] counts = new int[threads];
    long sequence = 0;
    for (Topic.Delivery<Integer> delivery : received.join()) {
      assertThat(delivery.sequence()).isEqualTo(sequence++);
      assertThat(delivery.message() % each).isEqualTo(counts[delivery.message() / each]++);
    }
    assertThat(counts).containsOnly(each);
  }

  private static void publishWhenThereIsRoom(Topic<Integer> topic, int message) {
    while (!topic.tryPublish(message)) {
      LockSupport.parkNanos(1000);
    }
  }

  @Test
  void aPublisherThatIsStuckInItsCodecHoldsUpNoOtherButKeepsItsRoom() {
    AtomicReference<Topic<Integer>> topic = new AtomicReference<>();
    List<Boolean> meanwhile = new ArrayList<>();
    Codec<Integer> interrupted =
        Codec.int32()
            .map(
                n -> n,
                n -> {
                  if (n == 0) {
                    throw new IllegalArgumentException("planted");
                  }
                  if (n == 1) {
                    meanwhile.add(topic.get().tryPublish(2));
                    meanwhile.add(topic.get().tryPublish(3));
                  }
                  return n;
                });
    topic.set(Topic.holding(interrupted, 2));
    TestSubscriber<Integer> slow = TestSubscriber.builder().initialRequest(0).build();
    topic.get().deliveries().map(Topic.Delivery::message).subscribe(slow);

    assertFails(Mono.fromCallable(() -> topic.get().tryPublish(0)), ErrorCode.CODEC_FAILED);
    assertThat(topic.get().tryPublish(1)).isTrue();
    slow.request(9);

    assertThat(meanwhile).containsExactly(true, false);
    assertThat(slow.getReceivedOnNext()).containsExactly(2, 1);
  }

  @Test
  void dropsAndTheSlowestSubscribersLagAreCountedAsTheyHappen() {
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 10);
    TestSubscriber<Long> slow = TestSubscriber.builder().initialRequest(0).build();
    topic.deliveries().map(Topic.Delivery::missed).subscribe(slow);
    topic.deliveries().subscribe();

    await(topic.publish(Flux.range(0, 7)));
    assertThat(List.of(topic.dropped(), topic.lag())).containsExactly(0L, 7L);
    await(topic.publish(Flux.range(7, 18)));
    assertThat(List.of(topic.dropped(), topic.lag())).containsExactly(15L, 10L);
    slow.request(2);
    assertThat(List.of(topic.dropped(), topic.lag())).containsExactly(15L, 8L);
    slow.cancel();

    assertThat(topic.lag()).isZero();
    assertThat(slow.getReceivedOnNext()).containsExactly(15L, 0L);
  }

  @Test
  void aBacklogOutOfRangeIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Topic.dropping(Codec.int32(), 0))
        .withMessage("A topic's backlog is 0, but must be from 1 to 1048576.");
  }
}
