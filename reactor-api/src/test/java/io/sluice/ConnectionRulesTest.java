package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;

/** What {@link Connection} promises about order, misuse, threads and endings. */
class ConnectionRulesTest {
  private static final Codec<Integer> INTS = Codec.int32();

  private final Rig rig = new Rig("shm");
  private final Node node = rig.node();
  private final Rig.Pair pair = rig.pair(node, rig.node());
  private final Connection client = pair.client();
  private final Connection server = pair.server();

  @AfterEach
  void closeNodes() {
    rig.close();
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private CompletableFuture<List<Integer>> receiveAll() {
    return server.receive(INTS).collectList().toFuture();
  }

  @Test
  void nothingHappensBeforeASubscription() {
    String address = rig.freshAddress();
    var _ = node.listen(address, _ -> Mono.never());
    var _ = node.connect("not an address");
    var _ = client.send(Flux.just(1), INTS);
    var _ = client.exchange(Flux.just(2), INTS);
    var _ = client.closeOutput();
    var _ = client.shutdown(Duration.ZERO);
    var _ = server.receive(INTS);

    assertFails(node.connect(address), ErrorCode.UNAVAILABLE);
    client.send(Flux.just(3), INTS).then(client.closeOutput()).subscribe();
    assertThat(receiveAll().join()).containsExactly(3);
  }

  @Test
  void aConcurrentSendFailsAndTheFirstGoesOn() {
    Sinks.One<Integer> first = Sinks.one();
    CompletableFuture<List<Integer>> received = receiveAll();
    client.send(first.asMono(), INTS).then(client.closeOutput()).subscribe();

    assertFails(client.send(Flux.just(2), INTS), ErrorCode.INVALID_USE)
        .hasMessageContaining("Another send");
    assertFails(client.closeOutput(), ErrorCode.INVALID_USE);

    first.tryEmitValue(1);
    assertThat(received.join()).containsExactly(1);
  }

  @Test
  void aSecondReceiveFailsAndTheFirstGoesOn() {
    CompletableFuture<List<Integer>> received = receiveAll();
    assertFails(server.receive(INTS), ErrorCode.INVALID_USE).hasMessageContaining("one subscriber");
    assertFails(server.exchange(Flux.just(1), INTS), ErrorCode.INVALID_USE);
    await(client.send(Flux.just(1), INTS).then(client.closeOutput()));
    assertThat(received.join()).containsExactly(1);
  }

  @Test
  void aClosedOutputTakesNoSendAndLeavesTheInputOpen() {
    await(client.closeOutput().then(client.closeOutput()));
    assertFails(client.send(Flux.just(1), INTS), ErrorCode.INVALID_USE)
        .hasMessageContaining("output is closed");
    assertThat(receiveAll().join()).isEmpty();

    server.send(Flux.just(2), INTS).then(server.closeOutput()).subscribe();
    assertThat(await(client.receive(INTS).collectList())).containsExactly(2);
  }

  @Test
  void aSendWaitsForTheLastMessageToBeRequested() {
    TestSubscriber<Integer> subscriber = TestSubscriber.builder().initialRequest(2).build();
    server.receive(INTS).subscribe(subscriber);
    CompletableFuture<Void> sent = client.send(Flux.range(0, 3), INTS).toFuture();
    eventually(() -> client.counters().get(Counter.NO_DEMAND_NANOS) > 50_000_000);
    assertThat(sent).isNotDone();

    subscriber.request(1);
    sent.join();
    assertThat(subscriber.getReceivedOnNext()).containsExactly(0, 1, 2);
  }

  @Test
  void aPeerThatTakesExactlyWhatWasSentHasNotCancelledIt() {
    server.receive(INTS).take(3).subscribe();
    await(client.send(Flux.range(0, 3), INTS).then(client.closeOutput()));
  }

  @Test
  void cancellingASendCancelsItsSourceAndFailsThePeer() {
    TestPublisher<Integer> source = TestPublisher.create();
    Disposable sending = client.send(source, INTS).subscribe();
    eventually(source::wasSubscribed);
    sending.dispose();
    assertFails(server.receive(INTS), ErrorCode.CANCELLED);
    source.assertCancelled();
    assertFails(client.closeOutput(), ErrorCode.CANCELLED);
  }

  @Test
  void anApplicationErrorCrossesWithItsCodeAndText() {
    client
        .send(Mono.error(SluiceException.application(7, "out of stock")), INTS)
        .onErrorComplete()
        .subscribe();
    SluiceException failure = Rig.failureOf(server.receive(INTS));
    assertThat(failure.code()).isEqualTo(ErrorCode.APPLICATION);
    assertThat(failure.applicationCode()).isEqualTo(7);
    assertThat(failure).hasMessage("out of stock");
  }

  @Test
  void aHandlersFailureFailsThePeerWithoutItsTextAndCloses() {
    Connection connection =
        rig.connectTo(
            _ -> {
              throw new IllegalStateException("password");
            });
    assertFails(connection.receive(INTS), ErrorCode.HANDLER_FAILED)
        .hasMessageNotContaining("password");
    await(connection.onClose());
  }

  @Test
  void aHandlerThatEndsAtOnceDoesNotOvertakeTheProofOfASecret() {
    Settings.Builder guarded = Rig.settings().secret(new byte[16]);
    Server ending = await(rig.node(guarded).listen(rig.freshAddress(), Connection::closeOutput));
    Connection connection = await(rig.node(guarded).connect(ending.address()));
    assertThat(await(connection.receive(INTS).collectList())).isEmpty();
  }

  @Test
  void aSourceThatIgnoresDemandFailsItsSendAndNamesTheRemedy() {
    TestPublisher<Integer> source =
        TestPublisher.createNoncompliant(TestPublisher.Violation.REQUEST_OVERFLOW);
    CompletableFuture<Void> sent = client.send(source, INTS).toFuture();
    eventually(source::wasSubscribed);
    IntStream.range(0, 100_000).forEach(source::next);
    assertFails(Mono.fromFuture(sent), ErrorCode.INVALID_USE)
        .hasMessageContaining("onBackpressureBuffer");
  }

  @Test
  void aSubscriberThatThrowsFailsItsStreamAlone() {
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    server
        .receive(INTS)
        .subscribe(
            new CoreSubscriber<Integer>() {
              @Override
              public void onSubscribe(Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
              }

              @Override
              public void onNext(Integer number) {
                throw new StackOverflowError("in onNext");
              }

              @Override
              public void onError(Throwable thrown) {
                failure.complete(thrown);
              }

              @Override
              public void onComplete() {}
            });
    assertFails(client.send(Flux.range(0, 10), INTS), ErrorCode.CANCELLED);
    assertThat(failure.join()).hasMessage("in onNext");

    server.send(Flux.just(1), INTS).subscribe();
    assertThat(await(client.receive(INTS).next())).isEqualTo(1);
  }

  @Test
  void anExchangeFailsWithItsSourcesOwnError() {
    server.send(server.receive(INTS), INTS).onErrorComplete().subscribe();
    IllegalStateException own = new IllegalStateException();
    assertThat(
            await(
                client
                    .exchange(Flux.error(own), INTS)
                    .then(Mono.<Throwable>empty())
                    .onErrorResume(Mono::just)))
        .isSameAs(own);
  }

  @Test
  void aShutdownLetsAStreamUnderWayFinish() {
    Sinks.One<Integer> last = Sinks.one();
    AtomicBoolean flowing = new AtomicBoolean();
    CompletableFuture<List<Integer>> received =
        server.receive(INTS).doOnNext(_ -> flowing.set(true)).collectList().toFuture();
    client
        .send(Flux.just(1).concatWith(last.asMono()), INTS)
        .then(client.closeOutput())
        .subscribe();
    eventually(flowing::get);

    CompletableFuture<Void> shutdown = server.shutdown(Duration.ofHours(1)).toFuture();
    last.tryEmitValue(2);

    assertThat(received.join()).containsExactly(1, 2);
    await(Mono.fromFuture(shutdown).then(client.onClose()));
  }

  @Test
  void aSendersShutdownWaitsForItsSendAndTheCloseOfItsOutput() {
    Sinks.One<Integer> last = Sinks.one();
    CompletableFuture<List<Integer>> received = receiveAll();
    client.send(last.asMono(), INTS).then(client.closeOutput()).subscribe();
    client.shutdown(Duration.ofHours(1)).subscribe();
    eventually(() -> client.counters().get(Counter.DOORBELLS) > 1);

    last.tryEmitValue(1);

    assertThat(received.join()).containsExactly(1);
  }

  @Test
  void everythingFailsPromptlyOnceTheNodeIsClosed() {
    node.close();
    await(node.onClose().then(client.onClose()));
    assertFails(client.send(Flux.just(1), INTS), ErrorCode.CLOSED);
    assertFails(client.receive(INTS), ErrorCode.CLOSED);
    assertFails(client.closeOutput(), ErrorCode.CLOSED);
    assertFails(node.connect(rig.freshAddress()), ErrorCode.CLOSED);
  }

  @Test
  void signalsArriveAndSourcesAreSubscribedOnAThreadThatMustNotBlock() {
    List<Boolean> nonBlocking = new CopyOnWriteArrayList<>();
    Runnable note = () -> nonBlocking.add(Schedulers.isInNonBlockingThread());
    server.receive(INTS).take(1).subscribe(_ -> note.run());
    await(client.send(Flux.just(1).doFirst(note), INTS).doOnTerminate(note));
    assertThat(nonBlocking).containsExactly(true, true, true);
  }

  @Test
  void eachSendMayComeFromAnotherThread() throws InterruptedException {
    CompletableFuture<List<Integer>> received = receiveAll();
    for (int i = 0; i < 200; i++) {
      Mono<Void> send = client.send(Mono.just(i), INTS);
      (i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> await(send)).join();
    }
    await(client.closeOutput());
    assertThat(received.join()).isEqualTo(upTo(200));
  }

  @Test
  void aSourceMayHopBetweenThePollerAndOtherThreads() {
    CompletableFuture<List<Integer>> received = receiveAll();
    Flux<Integer> hopping =
        Flux.range(0, 600)
            .concatMap(
                n ->
                    Flux.range(50 * n, 50)
                        .subscribeOn(n % 2 == 0 ? client.scheduler() : Schedulers.parallel()));
    await(client.send(hopping, INTS).then(client.closeOutput()));
    assertThat(received.join()).isEqualTo(upTo(30_000));
  }

  @Test
  void requestsFromManyThreadsAtOnceAddUpExactly() {
    AtomicInteger emitted = new AtomicInteger();
    TestSubscriber<Integer> subscriber = TestSubscriber.builder().initialRequest(0).build();
    server.receive(INTS).subscribe(subscriber);
    client
        .send(Flux.range(0, 100_000).doOnNext(_ -> emitted.incrementAndGet()), INTS)
        .onErrorComplete()
        .subscribe();

    await(
        Flux.range(0, 20_000)
            .parallel(4)
            .runOn(Schedulers.boundedElastic())
            .doOnNext(_ -> subscriber.request(1))
            .then());

    eventually(() -> server.counters().get(Counter.MESSAGES_RECEIVED) >= 20_000);
    client.close();
    assertThat(emitted).hasValue(20_000);
    assertThat(subscriber.getReceivedOnNext()).isEqualTo(upTo(20_000));
  }
}
