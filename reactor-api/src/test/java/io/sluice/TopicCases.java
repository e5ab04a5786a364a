package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Topics with remote subscribers. */
interface TopicCases {
  Route.Stream<String, Topic.Delivery<Integer>> NUMBERS =
      Route.topic("numbers", Codec.utf8(), Codec.int32());

  Rig rig();

  private <T> Flux<Topic.Delivery<T>> remote(
      Route.Stream<String, Topic.Delivery<T>> route, Topic<T> topic) {
    Service service = Service.builder().stream(route, (_, _) -> topic.deliveries()).build();
    Server server = await(rig().node().serve(rig().freshAddress(), service));
    return rig().node().client(server.address()).stream(route, "all");
  }

  private static <T> CompletableFuture<List<T>> messagesOf(Flux<Topic.Delivery<T>> deliveries) {
    return deliveries.map(Topic.Delivery::message).collectList().toFuture();
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private static void publishAll(Topic<Integer> topic, int subscribers, int count) {
    eventually(() -> topic.subscribers() == subscribers);
    await(topic.publish(Flux.range(0, count)));
    topic.complete();
  }

  @Test
  default void aTopicEncodesEachMessageOnceForSubscribersOnSeveralPollers() {
    int count = rig().scaled(20_000);
    AtomicInteger encoded = new AtomicInteger();
    Topic<Integer> topic = Topic.holding(Codec.int32().map(n -> n, n -> tally(encoded, n)), 64);
    Service service = Service.builder().stream(NUMBERS, (_, _) -> topic.deliveries()).build();
    Server server =
        await(rig().node(Rig.settings().pollers(2)).serve(rig().freshAddress(), service));
    Node clients = rig().node();
    List<CompletableFuture<List<Integer>>> received =
        IntStream.range(0, 3)
            .mapToObj(_ -> messagesOf(clients.client(server.address()).stream(NUMBERS, "all")))
            .toList();

    publishAll(topic, 3, count);

    assertThat(received).allSatisfy(all -> assertThat(all.join()).isEqualTo(upTo(count)));
    assertThat(encoded).hasValue(count);
  }

  private static int tally(AtomicInteger counter, int value) {
    counter.incrementAndGet();
    return value;
  }

  @Test
  default void aHoldingTopicWaitsForItsSlowestSubscriberUntilThatLeaves() {
    Topic<Integer> topic = Topic.holding(Codec.int32(), 16);
    Flux<Topic.Delivery<Integer>> deliveries = remote(NUMBERS, topic);
    CompletableFuture<List<Integer>> fast = messagesOf(deliveries);
    AtomicInteger published = new AtomicInteger();

    StepVerifier.create(deliveries, 0)
        .then(() -> eventually(() -> topic.subscribers() == 2))
        .then(
            () ->
                topic
                    .publish(Flux.range(0, 500).map(n -> tally(published, n)))
                    .subscribe(null, null, topic::complete))
        .then(() -> assertThat(published).hasValue(16))
        .thenRequest(10)
        .expectNextCount(10)
        .then(() -> assertThat(published).hasValueLessThanOrEqualTo(26))
        .thenCancel()
        .verify(Rig.PATIENCE);

    assertThat(fast.join()).isEqualTo(upTo(500));
  }

  @Test
  default void aDroppingTopicTellsASlowSubscriberHowManyItMissed() {
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 3);

    StepVerifier.create(remote(NUMBERS, topic).map(d -> d.missed() + " then " + d.message()), 0)
        .then(() -> publishAll(topic, 1, 100))
        .thenRequest(10)
        .expectNext("97 then 97", "0 then 98", "0 then 99")
        .expectComplete()
        .verify(Rig.PATIENCE);
  }

  @Test
  default void whatASubscriberGetsAndMissesAddsUpWhileThePublisherRuns() {
    int count = rig().scaled(200_000);
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 8);
    var received = remote(NUMBERS, topic).collectList().toFuture();

    publishAll(topic, 1, count);

    long expected = 0;
    for (Topic.Delivery<Integer> delivery : received.join()) {
      expected += delivery.missed();
      assertThat((long) delivery.message()).isEqualTo(expected++);
    }
    assertThat(expected).isEqualTo(count);
  }

  @Test
  default void aTopicThatKeepsTheLatestSkipsToIt() {
    Topic<Integer> topic = Topic.keepingLatest(Codec.int32());

    StepVerifier.create(remote(NUMBERS, topic).map(d -> d.missed() + " then " + d.message()), 0)
        .then(() -> publishAll(topic, 1, 100))
        .thenRequest(10)
        .expectNext("99 then 99")
        .expectComplete()
        .verify(Rig.PATIENCE);
  }

  @Test
  default void aDisconnectingTopicFailsTheSlowSubscriberAlone() {
    Topic<Integer> topic = Topic.disconnecting(Codec.int32(), 4);
    Flux<Topic.Delivery<Integer>> deliveries = remote(NUMBERS, topic);
    AtomicInteger seen = new AtomicInteger();
    CompletableFuture<List<Integer>> fast =
        messagesOf(deliveries.doOnNext(_ -> seen.incrementAndGet()));

    StepVerifier.create(deliveries, 0)
        .then(
            () -> {
              eventually(() -> topic.subscribers() == 2);
              for (int n = 0; n < 10; n++) {
                int sent = n + 1;
                assertThat(topic.tryPublish(n)).isTrue();
                eventually(() -> seen.get() == sent);
                assertThat(topic.subscribers()).isEqualTo(sent <= 4 ? 2 : 1);
              }
              topic.complete();
            })
        .expectErrorMatches(e -> ((SluiceException) e).code() == ErrorCode.SLOW_SUBSCRIBER)
        .verify(Rig.PATIENCE);

    assertThat(fast.join()).isEqualTo(upTo(10));
  }

  @Test
  default void aTopicCarriesMessagesOfAnySizeAndThenItsFailure() {
    var route = Route.topic("blobs", Codec.utf8(), Codec.bytes());
    Topic<byte[]> topic = Topic.holding(Codec.bytes(), 2);
    List<byte[]> blobs =
        IntStream.of(0, 1, 1025, 100_000).mapToObj(size -> Rig.randomBytes(size, size)).toList();
    Flux<byte[]> received = remote(route, topic).map(Topic.Delivery::message).cache();
    topic
        .publish(Flux.fromIterable(blobs))
        .subscribe(null, null, () -> topic.fail(SluiceException.application(7, "market closed")));

    assertFails(received, ErrorCode.APPLICATION).hasMessage("market closed");
    assertThat(await(received.onErrorComplete().collectList())).containsExactlyElementsOf(blobs);
  }
}
