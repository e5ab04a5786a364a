package io.sluice;

import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Services.ECHO;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.logging.Level;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A connection or server whose subscriber has left is closed, and one that was taken is not. */
class LeavingSubscribersTest {
  private static final RawOptions RAW = RawOptions.receives(1, 256);

  enum Kind {
    CONNECT,
    CONNECT_RAW,
    LISTEN,
    SERVE,
    LISTEN_RAW
  }

  @AutoClose private final Rig rig = new Rig("shm");
  private final Node node = rig.node();
  private final CompletableFuture<Lifecycle> made = new CompletableFuture<>();

  private Mono<? extends Lifecycle> open(Kind kind) {
    String address = rig.freshAddress();
    return switch (kind) {
      case CONNECT -> node.connect(await(rig.node().serve(address, echoing().build())).address());
      case CONNECT_RAW ->
          node.connectRaw(
              await(rig.node().listenRaw(address, RAW, _ -> Mono.never())).address(), RAW);
      case LISTEN -> node.listen(address, _ -> Mono.never());
      case SERVE -> node.serve(address, echoing().build());
      case LISTEN_RAW -> node.listenRaw(address, RAW, _ -> Mono.never());
    };
  }

  /** Runs {@code leave} at the last moment: the value is on its way, and not yet taken. */
  private Mono<Lifecycle> leavingAtTheLastMoment(Kind kind, Runnable leave) {
    return open(kind)
        .map(
            opened -> {
              made.complete(opened);
              leave.run();
              return opened;
            });
  }

  private void assertClosed() {
    await(Mono.fromFuture(made).flatMap(Lifecycle::onClose).onErrorComplete(SluiceException.class));
  }

  @ParameterizedTest
  @EnumSource
  void aDisposeThatRacesTheValueClosesIt(Kind kind) {
    CompletableFuture<Disposable> attempt = new CompletableFuture<>();

    attempt.complete(leavingAtTheLastMoment(kind, () -> attempt.join().dispose()).subscribe());

    assertClosed();
  }

  @ParameterizedTest
  @EnumSource
  void aFutureCancelledAsTheValueComesClosesIt(Kind kind) {
    CompletableFuture<CompletableFuture<?>> attempt = new CompletableFuture<>();

    attempt.complete(leavingAtTheLastMoment(kind, () -> attempt.join().cancel(false)).toFuture());

    assertClosed();
  }

  @ParameterizedTest
  @EnumSource
  void aBlockThatGivesUpAsTheValueComesClosesIt(Kind kind) throws InterruptedException {
    CompletableFuture<Void> gaveUp = new CompletableFuture<>();
    Mono<Lifecycle> opening = leavingAtTheLastMoment(kind, gaveUp::join);
    Thread caller =
        Thread.ofPlatform()
            .uncaughtExceptionHandler((_, _) -> gaveUp.complete(null))
            .start(opening::block);

    await(Mono.fromFuture(made));
    caller.interrupt();

    assertClosed();
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutThatFiresAsTheValueComesClosesIt(Kind kind) {
    Sinks.Empty<Void> timer = Sinks.empty();

    leavingAtTheLastMoment(kind, timer::tryEmitEmpty)
        .retry(1)
        .timeout(timer.asMono())
        .flatMapMany(_ -> Flux.never())
        .onErrorComplete()
        .subscribe();

    assertClosed();
  }

  @Test
  void oneThatIsCancelledBehindATimeoutIsClosedUnlessTheUserHasIt() {
    List<Function<Mono<Lifecycle>, Mono<?>>> uses =
        List.of(
            opening -> opening.map(one -> one).doOnNext(_ -> {}).flatMap(_ -> Mono.never()),
            opening -> opening.flatMap(_ -> Mono.never()),
            opening -> Mono.usingWhen(opening, _ -> Mono.never(), _ -> Mono.empty()));

    for (Function<Mono<Lifecycle>, Mono<?>> use : uses) {
      CompletableFuture<Disposable> attempt = new CompletableFuture<>();
      CompletableFuture<Lifecycle> opened = new CompletableFuture<>();
      Mono<Lifecycle> opening =
          open(Kind.CONNECT)
              .map(
                  one -> {
                    opened.complete(one);
                    attempt.join().dispose();
                    return one;
                  });

      attempt.complete(use.apply(opening.timeout(Rig.PATIENCE)).subscribe());

      await(Mono.fromFuture(opened).flatMap(Lifecycle::onClose));
    }
  }

  @Test
  void aTimeoutThatFiresAfterTheValueLeavesItOpen() {
    List<Lifecycle> kept = new CopyOnWriteArrayList<>();

    await(
        open(Kind.CONNECT)
            .repeatWhen(ends -> ends.concatMap(_ -> Mono.never()))
            .timeout(Mono.never(), _ -> Mono.delay(Duration.ofMillis(10)))
            .doOnNext(kept::add)
            .onErrorComplete()
            .then());

    assertThat(await(((Connection) kept.getFirst()).call(ECHO, "open"))).isEqualTo("open");
  }

  @Test
  void anErrorFromAnOperatorOnAConnectEndsItsChain() {
    Error thrown = new LinkageError("thrown on purpose");
    CompletableFuture<Throwable> failure = new CompletableFuture<>();

    open(Kind.CONNECT)
        .map(
            _ -> {
              throw thrown;
            })
        .subscribe(null, failure::complete);

    assertThat(await(Mono.fromFuture(failure))).isSameAs(thrown);
  }

  @Test
  void everyConnectThatRacesItsTimeoutIsDeliveredOrClosed() {
    String address = await(rig.node().serve(rig.freshAddress(), echoing().build())).address();

    for (int round = 0, micros = 1000; round < 300; round++) {
      Connection kept =
          await(node.connect(address).timeout(Duration.ofNanos(1000L * micros)).onErrorComplete());
      micros += kept == null ? 1 + micros / 8 : -micros / 8;
      if (kept != null) {
        assertThat(await(kept.call(ECHO, "open"))).isEqualTo("open");
        kept.close();
      }
    }

    eventually(() -> node.connections().isEmpty());
  }

  @Test
  void aConnectionThatWasNeverRequestedIsClosedByTheCancel() {
    BaseSubscriber<Lifecycle> idle =
        new BaseSubscriber<>() {
          @Override
          protected void hookOnSubscribe(Subscription subscription) {}
        };
    open(Kind.CONNECT).subscribe(idle);
    eventually(() -> !node.connections().isEmpty());
    Connection connection = node.connections().getFirst();
    assertThat(await(connection.call(ECHO, "open"))).isEqualTo("open");

    idle.cancel();

    await(connection.onClose());
  }

  @Test
  void aSubscriberThatCancelsOnceItHasTheConnectionKeepsIt() {
    Mono<Connection> connect = open(Kind.CONNECT).cast(Connection.class);
    Mono<Connection> direct =
        node.connect(await(rig.node().serve(rig.freshAddress(), echoing().build())).address());

    for (Connection kept :
        List.of(
            direct.toFuture().join(),
            direct.flux().blockFirst(),
            await(direct.flux().take(1).single()),
            await(direct.flatMapMany(one -> Flux.just(one).concatWith(Mono.never())).next()),
            direct.timeout(Rig.PATIENCE).flux().blockFirst(),
            await(direct.timeout(Rig.PATIENCE).flatMap(Mono::just).flux().next()),
            await(Mono.usingWhen(direct, Mono::just, _ -> Mono.empty())),
            await(Flux.usingWhen(direct, Mono::just, _ -> Mono.empty()).next()),
            await(connect.timeout(Rig.PATIENCE)))) {
      assertThat(await(kept.call(ECHO, "open"))).isEqualTo("open");
    }
  }

  @Test
  void anErrorFromTheSubscriberOfAConnectIsLoggedAndClosesItsConnectionInOrder() {
    try (Logs logs = new Logs("io.sluice.poller")) {
      open(Kind.CONNECT)
          .subscribe(
              opened -> {
                made.complete(opened);
                throw new LinkageError("a broken subscriber");
              });

      await(Mono.fromFuture(made).flatMap(Lifecycle::onClose));
      assertThat(logs.at(Level.SEVERE)).singleElement().asString().contains("a broken subscriber");
    }
    assertThat(node.counters().get(Counter.ERRORS)).isZero();
  }

  @Test
  void anErrorFromOneSubscriberToOnCloseLeavesTheOthersTold() {
    List<Lifecycle> all =
        List.of(await(open(Kind.CONNECT)), await(open(Kind.SERVE)), node.allocate(8), node);

    try (Logs logs = new Logs("io.sluice.poller")) {
      for (Lifecycle one : all) {
        one.onClose()
            .doOnSuccess(
                _ -> {
                  throw new LinkageError("a broken subscriber");
                })
            .subscribe();
        Ending other = Ending.of(one.onClose());

        await(one.shutdown(Duration.ZERO));

        assertThat(other.only()).isEqualTo(Ending.COMPLETED);
      }
      assertThat(logs.at(Level.SEVERE)).hasSameSizeAs(all);
    }
  }
}
