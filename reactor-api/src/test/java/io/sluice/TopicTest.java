package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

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

  @Test
  void aBacklogOutOfRangeIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Topic.dropping(Codec.int32(), 0))
        .withMessage("A topic's backlog is 0, but must be from 1 to 1048576.");
  }
}
