package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;

/** Connecting, reconnecting, spreading calls, and shutting down. */
interface ClientCases extends Services {
  Retry IF_IT_NEVER_RAN =
      Retry.indefinitely().filter(e -> e instanceof SluiceException known && known.neverRan());

  private static Service.Builder named(String name) {
    return Service.builder().call(ASK, (_, _) -> Mono.just(name));
  }

  private static Map<String, Long> answersTo(Client client, int calls) {
    return await(
        client
            .call(ASK, "")
            .retryWhen(IF_IT_NEVER_RAN)
            .repeat(calls - 1)
            .collect(Collectors.groupingBy(name -> name, Collectors.counting())));
  }

  @Test
  default void aClientConnectsOnceAndOnlyWhenCalled() {
    Node node = rig().node();
    Client client = node.client(serve(echoing()).address());
    Mono<String> call = client.call(ECHO, "hi");
    assertThat(node.counters().get(Counter.PINNED_BYTES)).isZero();

    assertThat(await(Flux.range(0, 50).flatMap(_ -> call).count())).isEqualTo(50);
    assertThat(node.counters().get(Counter.CONNECTIONS_OPENED)).isOne();

    client.close();
    assertThat(node.connections()).isEmpty();
    assertFails(call, ErrorCode.CLOSED);
  }

  @Test
  default void aClientReconnectsButNeverReplays() {
    AtomicInteger ran = new AtomicInteger();
    Service.Builder service =
        echoing().call(ASK, (_, _) -> Mono.<String>never().doFirst(ran::incrementAndGet));
    Node servers = rig().node();
    Server first = serve(servers, service);
    Client client = rig().node().client(first.address());
    CompletableFuture<String> cutOff = client.call(ASK, "").toFuture();
    eventually(() -> ran.get() == 1);

    first.close();
    assertThat(failureOf(Mono.fromFuture(cutOff)).neverRan()).isFalse();
    assertThat(failureOf(client.call(ASK, "")))
        .returns(ErrorCode.UNAVAILABLE, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    await(servers.serve(first.address(), service.build()));

    assertThat(await(client.call(ECHO, "back"))).isEqualTo("back");
    assertThat(ran).hasValue(1);
  }

  @Test
  default void noCallRunsTwiceWhenThoseThatNeverRanAreRetriedThroughDisconnects() {
    int count = rig().scaled(2000);
    int cuts = Math.max(2, rig().scaled(10));
    List<String> ran = new CopyOnWriteArrayList<>();
    Server server =
        serve(
            Service.builder()
                .call(
                    ASK,
                    (call, id) -> {
                      ran.add(id);
                      if (ran.size() % (count / cuts) == 0) {
                        call.connection().close();
                      }
                      return Mono.just(id);
                    }));
    Node node =
        rig().node(Rig.settings().reconnectBackoff(Duration.ofMillis(1), Duration.ofMillis(5)));
    Client client = node.client(server.address());

    List<String> answered =
        await(
            Flux.range(0, count)
                .flatMap(
                    id -> client.call(ASK, "#" + id).retryWhen(IF_IT_NEVER_RAN).onErrorComplete(),
                    8)
                .collectList());

    assertThat(ran).doesNotHaveDuplicates();
    assertThat(Set.copyOf(ran).containsAll(answered)).isTrue();
    assertThat(answered).hasSizeGreaterThanOrEqualTo(count - 8 * cuts);
    assertThat(node.counters().get(Counter.CONNECTIONS_OPENED)).isGreaterThan(1);
  }

  @Test
  default void aDeadlineCoversTheWaitForAConnection() {
    Duration hour = Duration.ofHours(1);
    Client client =
        rig()
            .node(Rig.settings().reconnectBackoff(hour, hour))
            .client(ClientSettings.builder().addresses(rig().unusedAddress()).queue(1).build());
    assertFails(client.call(ASK, ""), ErrorCode.UNAVAILABLE);

    assertThat(failureOf(client.withDeadline(Duration.ofMillis(50)).call(ASK, "")))
        .returns(ErrorCode.DEADLINE_EXCEEDED, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    CompletableFuture<String> waiting = client.call(ASK, "").toFuture();
    assertFails(client.call(ASK, ""), ErrorCode.TOO_MANY_STREAMS);
    client.close();
    assertFails(Mono.fromFuture(waiting), ErrorCode.CLOSED);
  }

  @Test
  default void callsAreSpreadOverTheHealthyAddresses() {
    Node servers = rig().node();
    Server a = serve(servers, named("a"));
    Server b = serve(servers, named("b"));
    Client client = rig().node().client(a.address(), rig().unusedAddress(), b.address());

    eventually(() -> answersTo(client, 2).size() == 2);
    assertThat(answersTo(client, 20)).isEqualTo(Map.of("a", 10L, "b", 10L));

    await(a.shutdown(Rig.PATIENCE));
    assertThat(answersTo(client, 20)).isEqualTo(Map.of("b", 20L));

    await(servers.serve(a.address(), named("a").build()));
    eventually(() -> answersTo(client, 2).size() == 2);
  }

  @Test
  default void aServerThatShutsDownFinishesItsCallsAndTakesNoMore() {
    Sinks.One<String> answer = Sinks.one();
    Server server = serve(echoing().call(ASK, (_, _) -> answer.asMono()));
    Connection caller = await(rig().node().connect(server.address()));
    CompletableFuture<String> underWay = caller.call(ASK, "").toFuture();
    eventually(() -> answer.currentSubscriberCount() == 1);

    CompletableFuture<Void> shutdown = server.shutdown(Duration.ofMinutes(10)).toFuture();
    assertThat(failureOf(caller.call(ECHO, "served until the caller hears").repeat()))
        .returns(ErrorCode.UNAVAILABLE, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    assertThat(shutdown).isNotDone();
    answer.tryEmitValue("done");

    assertThat(underWay.join()).isEqualTo("done");
    await(Mono.fromFuture(shutdown).then(caller.onClose()));
  }

  @Test
  default void callsThatOutlastTheGraceAreCancelled() {
    Sinks.One<String> never = Sinks.one();
    Server server = serve(Service.builder().call(ASK, (_, _) -> never.asMono()));
    CompletableFuture<String> underWay =
        rig().node().client(server.address()).call(ASK, "").toFuture();
    eventually(() -> never.currentSubscriberCount() == 1);

    await(server.shutdown(Duration.ofMillis(50)));

    assertThat(failureOf(Mono.fromFuture(underWay)))
        .returns(ErrorCode.CLOSED, SluiceException::code)
        .returns(false, SluiceException::neverRan);
    assertThat(never.currentSubscriberCount()).isZero();
  }

  @Test
  default void aDrainingNodesHandlersCanStillCallOut() {
    Sinks.One<String> go = Sinks.one();
    Node middle = rig().node();
    Client onward = middle.client(serve(echoing()).address());
    Server server =
        serve(
            middle, echoing().call(ASK, (_, _) -> go.asMono().flatMap(t -> onward.call(ECHO, t))));
    Connection caller = await(rig().node().connect(server.address()));
    CompletableFuture<String> underWay = caller.call(ASK, "").toFuture();
    eventually(() -> go.currentSubscriberCount() == 1);

    CompletableFuture<Void> shutdown = middle.shutdown(Duration.ofMinutes(10)).toFuture();
    assertFails(caller.call(ECHO, "").repeat(), ErrorCode.UNAVAILABLE);
    go.tryEmitValue("relayed");

    assertThat(underWay.join()).isEqualTo("relayed");
    await(Mono.fromFuture(shutdown));
  }

  @Test
  default void connectionsAreSpreadOverThePollersAtBothEnds() {
    Set<Thread> serving = ConcurrentHashMap.newKeySet();
    Server server =
        serve(
            rig().node(Rig.settings().pollers(2)),
            Service.builder()
                .call(ASK, (_, _) -> Mono.just("" + serving.add(Thread.currentThread()))));
    Node node = rig().node(Rig.settings().pollers(2));

    Map<Thread, Long> calling =
        Stream.generate(() -> node.client(server.address()))
            .limit(4)
            .map(client -> await(client.call(ASK, "").map(_ -> Thread.currentThread())))
            .collect(Collectors.groupingBy(thread -> thread, Collectors.counting()));

    assertThat(calling.values()).containsExactly(2L, 2L);
    assertThat(serving).hasSize(2);
  }
}
