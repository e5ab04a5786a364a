package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.TopicCases.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.Topic.Delivery;
import io.sluice.Topic.Position;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.retry.Retry;

/** Subscribers that resume. Each message is its own sequence number. */
class FollowTest {
  @AutoClose private final Rig rig = new Rig("shm");
  private final String address = rig.freshAddress();
  private final Node serving = rig.node();
  private final Client client = rig.node().client(address);
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private volatile CallInfo lastCall;

  private Server serve(Supplier<Flux<Delivery<Integer>>> handler) {
    Service service =
        Service.builder().stream(
                NUMBERS,
                (call, _) -> {
                  lastCall = call;
                  return handler.get();
                })
            .build();
    return await(serving.serve(address, service));
  }

  private static Topic<Integer> topic(String policy, int backlog) {
    return switch (policy) {
      case "holding" -> Topic.holding(Codec.int32(), backlog);
      case "dropping" -> Topic.dropping(Codec.int32(), backlog);
      default -> Topic.disconnecting(Codec.int32(), backlog);
    };
  }

  /** With a subscriber of its own, since a holding topic takes nothing without one. */
  private static void publish(Topic<Integer> topic, int from, int until) {
    var other = topic.deliveries().subscribe();
    IntStream.range(from, until).forEach(n -> assertThat(topic.tryPublish(n)).isTrue());
    other.dispose();
  }

  private static String show(Delivery<Integer> delivery) {
    assertThat(delivery.sequence()).isEqualTo((long) delivery.message());
    long missed = delivery.missed();
    return (missed == 0 ? "" : missed == Delivery.UNKNOWN ? "? then " : missed + " then ")
        + delivery.message();
  }

  private Flux<String> follow(Position from) {
    return Topic.follow(client, NUMBERS, "", from).map(FollowTest::show);
  }

  private List<String> first(int count, Position from) {
    return await(follow(from).take(count).collectList());
  }

  private Disposable watch(Flux<String> deliveries) {
    return deliveries.subscribe(seen::add, failure -> seen.add(failure.toString()));
  }

  private void expect(String... deliveries) {
    eventually(() -> seen.size() >= deliveries.length);
    assertThat(seen).containsExactly(deliveries);
  }

  /** Publishes the topic's first message, and gives the position after it as a user stores it. */
  private static Position afterFirst(Topic<Integer> topic) {
    var first = topic.deliveries().next().toFuture();
    topic.tryPublish(0);
    return Position.parse(first.join().position().toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"holding", "dropping", "disconnecting"})
  void whatIsPublishedWhileTheServerIsAwayComesFromTheBacklog(String policy) {
    Topic<Integer> topic = topic(policy, 4);
    Server server = serve(topic::deliveries);
    watch(Topic.follow(client, NUMBERS, "").map(FollowTest::show));
    eventually(() -> topic.subscribers() == 1);
    publish(topic, 0, 2);
    expect("0", "1");

    server.close();
    publish(topic, 2, 5);
    serve(topic::deliveries);

    expect("0", "1", "2", "3", "4");
    assertThat(topic.dropped()).isZero();
    assertThat(lastCall.headers()).isEqualTo(Map.of());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theGapIsExactEvenIfNothingHadBeenDelivered(boolean joinsLater) {
    Topic<Integer> topic = topic("dropping", 2);
    publish(topic, 0, 5);
    Flux<Delivery<Integer>> deliveries =
        joinsLater
            ? topic.deliveries().delaySubscription(Duration.ofMillis(20))
            : topic.deliveries();
    Server server = serve(() -> deliveries);
    watch(follow(Position.next()));
    eventually(() -> topic.subscribers() == 1);

    await(server.shutdown(Rig.PATIENCE));
    publish(topic, 5, 307);
    serve(() -> deliveries);

    expect("300 then 305", "306");
    assertThat(topic.dropped()).isEqualTo(300);
  }

  @Test
  void aHandlerThatJoinsLaterStillKeepsWithinTheDemand() {
    Topic<Integer> topic = topic("dropping", 4);
    Position from = afterFirst(topic);
    publish(topic, 1, 4);
    serve(() -> topic.deliveries().subscribeOn(Schedulers.parallel()));

    StepVerifier.create(follow(from), 1)
        .expectNext("1")
        .expectNoEvent(Duration.ofMillis(50))
        .thenRequest(2)
        .expectNext("2", "3")
        .then(topic::complete)
        .expectComplete()
        .verify(Rig.PATIENCE);
  }

  @Test
  void aHoldingTopicKeepsWhatWasSentThoughItsFeedHasFilledTheBacklog() {
    Topic<Integer> topic = topic("holding", 4);
    serve(topic::deliveries);
    topic.publishAndEnd(Flux.range(0, 20)).subscribe();
    List<Delivery<Integer>> sent = await(topic.deliveries().take(9).collectList());

    assertThat(await(follow(sent.get(4).position()).collectList()))
        .isEqualTo(IntStream.range(5, 20).mapToObj(String::valueOf).toList());
    assertThat(first(2, sent.get(4).position())).containsExactly("7 then 12", "13");
  }

  @Test
  void aDisconnectingTopicFailsASubscriberWhosePositionItHasLost() {
    Topic<Integer> topic = topic("disconnecting", 4);
    Position from = afterFirst(topic);
    publish(topic, 1, 12);
    serve(topic::deliveries);

    assertFails(follow(from), ErrorCode.SLOW_SUBSCRIBER).hasMessageContaining("the next 7.");
    assertThat(topic.dropped()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"holding", "dropping", "disconnecting"})
  void aPositionFromAnotherLifeIsAGapOfUnknownSize(String policy) {
    Topic<Integer> before = topic(policy, 4);
    Server server = serve(before::deliveries);
    Position foreign = afterFirst(before);
    var following = watch(follow(foreign));
    publish(before, 1, 4);
    expect("1", "2", "3");

    server.close();
    Topic<Integer> after = topic(policy, 4);
    publish(after, 0, 2);
    serve(after::deliveries);

    expect("1", "2", "3", "? then 0", "1");
    following.dispose();
    eventually(() -> after.subscribers() == 0);
    publish(after, 2, 50);
    assertThat(first(1, foreign)).containsExactly("? then 49");
  }

  @ParameterizedTest
  @ValueSource(strings = {"holding", "dropping", "disconnecting"})
  void aLateJoinerGetsTheLastValueAndWhatFollows(String policy) {
    Topic<Integer> topic = topic(policy, 4);
    serve(topic::deliveries);
    var early = follow(Position.latest()).next().toFuture();
    eventually(() -> topic.subscribers() == 1);
    publish(topic, 0, 1);
    assertThat(early.join()).isEqualTo("0");
    eventually(() -> topic.subscribers() == 0);
    publish(topic, 1, 30);

    watch(follow(Position.latest()));
    expect("29");
    publish(topic, 30, 31);
    expect("29", "30");
    topic.complete();

    assertThat(await(follow(Position.latest()).collectList())).containsExactly("30");
  }

  @ParameterizedTest
  @ValueSource(strings = {"holding", "dropping", "disconnecting"})
  void aPositionInTheFutureOrMalformedIsRefused(String policy) {
    Topic<Integer> topic = topic(policy, 4);
    Position future = Position.parse(afterFirst(topic).toString().replace("-1", "-2"));
    serve(topic::deliveries);

    assertFails(follow(future), ErrorCode.INVALID_USE).hasMessageContaining("topic's future");
    assertFails(
            client.withHeader("sluice-position", "7").stream(NUMBERS, ""), ErrorCode.INVALID_USE)
        .hasMessageContaining("\"7\" is not a topic's position");
    assertThatIllegalArgumentException().isThrownBy(() -> Position.parse(""));
    assertThat(topic.subscribers()).isZero();
  }

  @Test
  void sharedDeliveriesDoNotGoBackButTheGapIsStillExact() {
    Topic<Integer> topic = topic("dropping", 16);
    Position from = afterFirst(topic);
    publish(topic, 1, 6);
    Flux<Delivery<Integer>> shared = topic.deliveries().share();
    serve(() -> shared);

    watch(follow(from));
    eventually(() -> topic.subscribers() == 1);
    publish(topic, 6, 8);

    expect("5 then 6", "7");
  }

  @Test
  void aHandlerThatStartsEarlierRepeatsNothing() {
    Topic<Integer> topic = topic("dropping", 16);
    Flux<Delivery<Integer>> replayed = topic.deliveries().replay().autoConnect(0);
    Position from = afterFirst(topic);
    publish(topic, 1, 3);
    serve(() -> replayed);

    assertThat(first(2, from)).containsExactly("1", "2");
  }

  @Test
  void whatAHandlerFiltersOutIsNotMissed() {
    Topic<Integer> topic = topic("dropping", 16);
    Position from = afterFirst(topic);
    publish(topic, 1, 9);
    serve(() -> topic.deliveries().filter(delivery -> delivery.message() % 4 == 0));

    assertThat(first(2, from)).containsExactly("4", "8");
  }

  @Test
  void aPositionDoesNotReachATopicThatTheHandlerSendsElsewhere() {
    Topic<Integer> topic = topic("dropping", 16);
    publish(topic, 0, 3);
    var record = Route.channel("record", Codec.int32(), Codec.int32());
    Service recorder =
        Service.builder()
            .channel(record, (_, numbers) -> numbers.doOnNext(n -> seen.add("recorded " + n)))
            .build();
    Client elsewhere =
        serving.client(await(rig.node().serve(rig.freshAddress(), recorder)).address());
    serve(
        () ->
            elsewhere
                .channel(record, topic.deliveries().map(Delivery::message))
                .thenMany(Flux.empty()));

    watch(follow(Position.latest()));
    eventually(() -> topic.subscribers() == 1);
    publish(topic, 3, 4);

    expect("recorded 3");
  }

  @Test
  void aCallThatRanAndSaidNothingMayHaveLostAnything() {
    Topic<Integer> topic = topic("dropping", 16);
    publish(topic, 0, 1);
    AtomicInteger calls = new AtomicInteger();
    serve(
        () ->
            calls.getAndIncrement() == 0
                ? Flux.error(SluiceException.application(1, "not yet"))
                : topic.deliveries());

    var first = Topic.follow(client, NUMBERS, "", Position.next(), Retry.max(1)).next();

    assertThat(show(await(first))).isEqualTo("? then 0");
  }

  private static Delivery<Integer> decode(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    return NUMBERS.reply().decode(MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  @Test
  void theDocumentedBytesAreRead() {
    String notice = "0500000000000080 ef00000000000001";
    Delivery<Integer> numbered = decode(notice + "0200000000000000 05000000");
    Delivery<Integer> plain = decode("0300000000000000 09000000");

    assertThat(show(numbered)).isEqualTo("2 then 5");
    assertThat(numbered.position()).hasToString("01000000000000ef-6");
    assertThat(decode(notice).sequence()).isEqualTo(5);
    assertThat(List.of(plain.missed(), plain.sequence())).containsExactly(3L, -1L);
    assertThat(plain.message()).isEqualTo(9);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> decode(notice + "00"))
        .withMessageContaining("24 bytes or more, not 17");
  }

  @Test
  void followingEndsWithItsCallerOrAFailureThatWillNotPass() {
    Topic<Integer> topic = topic("dropping", 4);
    serve(topic::deliveries);
    Connection connection = await(rig.node().connect(address));
    Ending viaClient = Ending.of(Topic.follow(client.withHeader("a", "b"), NUMBERS, ""));
    Ending viaConnection = Ending.of(Topic.follow(connection, NUMBERS, ""));
    eventually(() -> topic.subscribers() == 2);
    var unknown = Route.topic("absent", Codec.utf8(), Codec.int32());
    assertFails(Topic.follow(client, unknown, ""), ErrorCode.UNKNOWN_ROUTE);

    client.close();
    connection.close();

    assertThat(List.of(viaClient.only(), viaConnection.only())).containsOnly(ErrorCode.CLOSED);
  }

  @Test
  void aFollowerThatKeepsResumingLosesNothingOfARunningHoldingTopic() {
    int count = 5000;
    Topic<Integer> topic = topic("holding", 16);
    serve(topic::deliveries);
    Position from = afterFirst(topic);
    topic.publishAndEnd(Flux.range(1, count - 1).subscribeOn(Schedulers.parallel())).subscribe();
    Caller breaking =
        client.withInterceptor(
            (_, call) ->
                Flux.from(call.apply(Map.of()))
                    .limitRate(8)
                    .take(20, false)
                    .concatWith(Mono.error(new IllegalStateException("broken"))));

    var all = Topic.follow(breaking, NUMBERS, "", from, Retry.indefinitely()).take(count - 1);

    assertThat(await(all.map(FollowTest::show).collectList()))
        .isEqualTo(IntStream.range(1, count).mapToObj(String::valueOf).toList());
  }
}
