package io.sluice;

import static io.sluice.Services.ASK;
import static io.sluice.Services.COUNT;
import static io.sluice.Services.ECHO;
import static io.sluice.Services.PIPE;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.sluice.internal.flow.PollerScheduler;
import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A client's queue, its choice of server, and its state, on a virtual clock. */
class ClientTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration WORK = Duration.ofMillis(2);
  private static final String A = "sim://a";
  private static final String B = "sim://b";

  private final SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);
  private final Node node = network.node("client", Settings.builder());
  private final Map<String, Node> nodes = new HashMap<>();
  private final List<String> ran = new ArrayList<>();

  /** A server that answers with its address, after {@code delay}. */
  private Server serve(String address, Duration delay, Settings.Builder settings) {
    Service service =
        echoing()
            .call(
                ASK,
                (call, id) -> {
                  ran.add(id);
                  return Mono.delay(delay, call.connection().scheduler()).thenReturn(address);
                })
            .stream(COUNT, (_, count) -> Flux.range(0, count))
            .channel(PIPE, (_, numbers) -> numbers)
            .build();
    Node host = nodes.computeIfAbsent(address, _ -> network.node(address.substring(6), settings));
    return network.await(host.serve(address, service));
  }

  private Server serve(String address) {
    return serve(address, WORK, Settings.builder());
  }

  private Client client(ClientSettings.Builder settings) {
    return node.client(settings.build());
  }

  private static CompletableFuture<Map<String, Long>> ask(
      Caller caller, int calls, int concurrency) {
    return Flux.range(0, calls)
        .flatMap(id -> caller.call(ASK, "#" + id), concurrency)
        .collect(Collectors.groupingBy(server -> server, Collectors.counting()))
        .toFuture();
  }

  private <T> T after(Duration time, CompletableFuture<T> result) {
    network.advance(time);
    assertThat(result).isDone();
    return result.join();
  }

  private Map<String, Long> answers(Caller caller) {
    return after(SECOND, ask(caller, 10, 1));
  }

  private SluiceException failure(Mono<?> call, Duration time) {
    return (SluiceException) after(time, call.materialize().toFuture()).getThrowable();
  }

  @Test
  void tenThousandCallersAreServedWithTheDefaults() {
    serve(A);
    serve(B);

    assertThat(after(SECOND, ask(node.client(A, B), 20_000, 10_000)).values())
        .allSatisfy(share -> assertThat(share).isBetween(9_000L, 11_000L));
  }

  @Test
  void soAreAsManySendersOfOneWayMessagesWhoseHandlersAreSlow() {
    AtomicInteger running = new AtomicInteger();
    Service slow =
        Service.builder()
            .oneWay(
                Services.TELL,
                (call, id) -> {
                  assertThat(running.incrementAndGet()).isLessThanOrEqualTo(1024);
                  ran.add(id);
                  return Mono.delay(WORK, call.connection().scheduler())
                      .doOnNext(_ -> running.decrementAndGet());
                })
            .build();
    network.await(network.node("a", Settings.builder()).serve(A, slow));
    Client client = node.client(A);

    after(
        SECOND,
        Flux.range(0, 10_000)
            .flatMap(id -> client.oneWay(Services.TELL, "#" + id), 10_000)
            .then()
            .toFuture());

    assertThat(Set.copyOf(ran)).hasSameSizeAs(ran).hasSize(10_000);
  }

  @Test
  void callsLeaveTheQueueInOrderAndItsLimitHolds() {
    serve(A, WORK, Settings.builder().maxStreams(1));
    Client client = client(ClientSettings.builder().addresses(A).queue(3));
    answers(client);
    ran.clear();

    List<Ending> calls =
        Stream.of("0", "1", "2", "3", "4").map(id -> Ending.of(client.call(ASK, id))).toList();
    network.advance(SECOND);

    assertThat(ran).containsExactly("0", "1", "2", "3");
    assertThat(calls.getLast().now()).isEqualTo(ErrorCode.TOO_MANY_STREAMS);
  }

  @Test
  void aCallThatIsCancelledOrExpiresInTheQueueFreesItsPlaceAndItsRequest() {
    serve(A, SECOND, Settings.builder().maxStreams(1));
    Client client = client(ClientSettings.builder().addresses(A).queue(1));
    List<String> discarded = new ArrayList<>();
    client.call(ASK, "busy").subscribe();
    network.advance(WORK);

    for (int call = 0; call < 3000; call++) {
      client.call(ASK, "cancelled").doOnDiscard(String.class, discarded::add).subscribe().dispose();
    }
    Mono<String> late =
        client.withDeadline(WORK).call(ASK, "late").doOnDiscard(String.class, discarded::add);

    assertThat(failure(late, WORK))
        .returns(ErrorCode.DEADLINE_EXCEEDED, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    network.advance(SECOND);
    assertThat(ran).containsExactly("busy");
    assertThat(discarded).hasSize(3001);
  }

  @Test
  void aSlowOrStuckServerIsAvoided() {
    serve(A);
    serve(B, WORK.multipliedBy(20), Settings.builder());
    serve("sim://stuck", Duration.ofDays(1), Settings.builder());
    Map<String, Integer> answers = new HashMap<>();
    Client client = node.client(A, B, "sim://stuck");

    Flux.range(0, 30)
        .flatMap(_ -> client.call(ASK, "").repeat())
        .subscribe(server -> answers.merge(server, 1, Integer::sum));
    network.advance(SECOND);

    assertThat(answers.get(A)).isGreaterThan(10 * answers.get(B));
    assertThat(ran.size() - answers.get(A) - answers.get(B)).isLessThanOrEqualTo(30);
  }

  @Test
  void aRetryNeverSendsABufferThatHasBeenReleased() {
    Route.Call<ByteBuf, String> upload = Route.call("upload", Codec.byteBuf(), Codec.utf8());
    Client client = node.client(A);
    ByteBuf kept = Unpooled.buffer().writeInt(1);

    assertThat(failure(client.call(upload, Unpooled.buffer().writeInt(1)).retry(1), SECOND))
        .returns(ErrorCode.INVALID_USE, SluiceException::code);
    for (Mono<String> call :
        List.of(
            Mono.defer(() -> client.call(upload, kept.retainedDuplicate())),
            client.call(upload, Unpooled.unreleasableBuffer(kept)))) {
      assertThat(failure(call.retry(1), SECOND.multipliedBy(3)).code())
          .isEqualTo(ErrorCode.UNAVAILABLE);
    }
    assertThat(kept.refCnt()).isOne();
  }

  @Test
  void aServerThatIsBackIsTriedAsSoonAsTheLastOtherOneLeaves() {
    Server leaving = serve(A);
    Client client = node.client(A, B);
    client.states().subscribe();
    network.advance(Duration.ofMinutes(1));
    serve(B);

    network.await(leaving.shutdown(SECOND));

    assertThat(after(WORK, client.call(ASK, "").toFuture())).isEqualTo(B);
  }

  @Test
  void aStandbyIsUsedOnlyWhileTheActiveServerHasFailed() {
    Server active = serve(A, WORK, Settings.builder().maxStreams(2));
    serve(B);
    Client client = client(ClientSettings.builder().standby(A, B));
    assertThat(after(SECOND, ask(client, 100, 100))).as("full is not failed").containsOnlyKeys(A);
    assertThat(nodes.get(B).connections()).isEmpty();

    network.await(active.shutdown(SECOND));
    assertThat(answers(client)).containsOnlyKeys(B);

    serve(A);
    answers(client);
    assertThat(answers(client)).containsOnlyKeys(A);
  }

  @Test
  void waitingForReadyCarriesACallThroughARestartOrSaysWhyNot() {
    Client client = client(ClientSettings.builder().addresses(A).waitForReady());
    assertThat(failure(client.withDeadline(SECOND).call(ASK, ""), SECOND))
        .returns(ErrorCode.DEADLINE_EXCEEDED, SluiceException::code)
        .hasMessageContaining("Cannot connect to " + A);
    CompletableFuture<String> patient = client.call(ASK, "").toFuture();
    network.advance(Duration.ofMinutes(1));

    serve(A);

    assertThat(after(SECOND.multipliedBy(3), patient)).isEqualTo(A);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 300})
  void aRollingRestartFailsNoCallAndRunsNoneTwice(int millisBetween) {
    Map<String, Server> servers = new HashMap<>(Map.of(A, serve(A), B, serve(B)));
    AtomicBoolean going = new AtomicBoolean(true);
    AtomicInteger ids = new AtomicInteger();
    Client client = node.client(A, B);
    Mono<String> call = Mono.defer(() -> client.call(ASK, "#" + ids.incrementAndGet()));
    CompletableFuture<Long> answered =
        Flux.range(0, 2000)
            .flatMap(
                _ ->
                    call.delaySubscription(
                            WORK.multipliedBy(20), new PollerScheduler(network.poller("client")))
                        .repeat(going::get),
                2000)
            .count()
            .toFuture();

    for (String address : List.of(A, B, A, B)) {
      network.advance(Duration.ofMillis(millisBetween + 40));
      after(WORK.multipliedBy(2), servers.get(address).shutdown(SECOND).toFuture());
      network.advance(Duration.ofMillis(millisBetween));
      servers.put(address, serve(address));
    }
    going.set(false);

    assertThat(after(SECOND.multipliedBy(3), answered))
        .isEqualTo(ran.size())
        .isEqualTo(Set.copyOf(ran).size());
  }

  @Test
  void streamsAndChannelsThatWereNeverSentGoElsewhereWithTheirDemand() {
    Server first = serve(A);
    serve(B);
    Client client = client(ClientSettings.builder().standby(A, B));
    answers(client);
    // With no send completions, the client soon has no credit with which to open a call.
    network.wires().host("client").withholdSendCompletions();
    for (int call = 0; call < 100; call++) {
      client.call(ECHO, "").subscribe();
      network.settle();
    }
    AtomicInteger subscriptions = new AtomicInteger();
    var stream = client.stream(COUNT, 100).limitRate(3).count().toFuture();
    var channel =
        client
            .channel(PIPE, Flux.range(0, 100).doFirst(subscriptions::incrementAndGet))
            .count()
            .toFuture();
    long opened = nodes.get(A).counters().get(Counter.STREAMS_OPENED);

    first.shutdown(SECOND).subscribe();
    network.settle();
    network.wires().host("client").releaseCompletions();

    assertThat(List.of(after(SECOND, stream), after(SECOND, channel))).containsOnly(100L);
    assertThat(subscriptions).hasValue(1);
    assertThat(nodes.get(A).counters().get(Counter.STREAMS_OPENED)).isEqualTo(opened);
  }

  @Test
  void aCallThatCrossesTheShutdownOfAServerThatHasJustAcceptedIsServed() {
    Server server = serve(A);
    network.wires().host("a").withholdCompletions();
    CompletableFuture<String> call = node.client(A).call(ASK, "").toFuture();
    network.settle();

    server.shutdown(SECOND).subscribe();
    network.settle();
    network.wires().host("a").releaseCompletions();

    assertThat(after(SECOND, call)).isEqualTo(A);
  }

  @Test
  void addressesCanChangeAndAServerThatLeavesTheListFinishesItsCalls() {
    serve(A, SECOND.dividedBy(20), Settings.builder());
    serve(B);
    Sinks.Many<List<String>> lists = Sinks.many().replay().latestOrDefault(List.of(A));
    Client client = client(ClientSettings.builder().addresses(lists.asFlux()));
    CompletableFuture<String> underWay = client.call(ASK, "").toFuture();
    network.advance(WORK);

    lists.tryEmitNext(Arrays.asList("nonsense", null, B)).orThrow();

    assertThat(answers(client)).containsOnlyKeys(B);
    assertThat(underWay).isCompletedWithValue(A);
    assertThat(nodes.get(A).connections()).isEmpty();
    lists.tryEmitNext(List.of()).orThrow();
    assertThat(failure(client.call(ASK, ""), WORK)).hasMessageContaining("list is empty");
    lists.tryEmitNext(List.of(A)).orThrow();
    lists.tryEmitError(new IllegalStateException("The registry is down.")).orThrow();
    assertThat(answers(client)).containsOnlyKeys(A);
  }

  @Test
  void itsStateCanBeWatchedWithNoCall() {
    Client client = node.client(A);
    CompletableFuture<List<Client.State>> seen = client.states().collectList().toFuture();

    network.advance(SECOND);
    Server server = serve(A);
    network.advance(SECOND.multipliedBy(3));
    network.await(server.shutdown(SECOND));
    network.advance(SECOND);
    network.await(client.shutdown(Duration.ZERO));

    assertThat(seen.getNow(null))
        .map(Enum::name)
        .containsExactly("CONNECTING", "FAILING", "READY", "CONNECTING", "FAILING", "CLOSED");
    assertThat(client.states().collectList().block()).containsExactly(Client.State.CLOSED);
  }

  @Test
  void aServerHasAHealthRouteWhichItMayAnswerItself() {
    serve(A);
    Service sick =
        Service.builder().call(Health.CHECK, (_, _) -> Mono.just(Health.NOT_SERVING)).build();
    network.await(nodes.get(A).serve(B, sick));

    assertThat(network.await(node.client(A).call(Health.CHECK, ""))).isEqualTo(Health.SERVING);
    assertThat(network.await(node.client(B).call(Health.CHECK, ""))).isEqualTo(Health.NOT_SERVING);
  }

  @Test
  void badSettingsAreRefusedByName() {
    assertThatThrownBy(() -> ClientSettings.builder().build())
        .hasMessageContaining("at least one address");
    assertThatThrownBy(() -> ClientSettings.builder().standby("a:1")).hasMessageContaining("a:1");
    assertThatThrownBy(() -> ClientSettings.builder().standby(A).addresses(B))
        .hasMessageContaining("one call");
    assertThatThrownBy(() -> ClientSettings.builder().queue(0)).hasMessageContaining("queue");
  }
}
