package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

class BlockingHandlersTest implements Services {
  private static final Duration BRIEF = Duration.ofMillis(50);

  private final Rig rig = new Rig("shm");
  private final Logs logs = new Logs("io.sluice.handler");
  private final CountDownLatch gate = new CountDownLatch(1);
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @Override
  public Rig rig() {
    return rig;
  }

  @AfterEach
  void close() {
    gate.countDown();
    try (logs) {
      rig.close();
    }
  }

  private String held(String text) throws InterruptedException {
    seen.add(text);
    gate.await();
    return text;
  }

  private Service.Builder holding() {
    return Services.echoing()
        .blockingCall(ASK, (_, text) -> held(text))
        .blockingOneWay(TELL, (_, text) -> held(text));
  }

  /** Frames keep their order, so the server has then seen all that was sent before. */
  private static void roundTrip(Connection caller) {
    await(caller.call(ECHO, "").then(caller.call(ECHO, "")));
  }

  @Test
  void aHandlerRunsOnAVirtualThreadInsideTheInterceptors() {
    Connection caller =
        connect(
            Service.builder()
                .intercept(
                    (call, handler) ->
                        handler
                            .contextWrite(context -> context.put("user", call.headers().get("u")))
                            .map(reply -> reply + "!"))
                .blockingCall(
                    ASK,
                    (call, text) ->
                        text.isEmpty()
                            ? null
                            : call.context().get("user")
                                + " "
                                + Thread.currentThread().isVirtual()));

    assertThat(await(caller.withHeader("u", "ann").call(ASK, "?"))).isEqualTo("ann true!");
    assertThat(await(caller.withHeader("u", "ann").call(ASK, ""))).isNull();
  }

  @Test
  void anInterceptorMayRetryRefuseOrRequestLate() {
    AtomicInteger runs = new AtomicInteger();
    Connection caller =
        connect(
            holding()
                .blockingLimit(1, 0)
                .intercept(
                    (call, handler) ->
                        call.route().name().equals("flaky")
                            ? handler.retry(2).concatMap(Mono::just, 0).delaySubscription(BRIEF)
                            : Flux.error(SluiceException.application(403, "no")))
                .blockingCall(
                    Route.call("flaky", Codec.utf8(), Codec.int32()),
                    (_, _) -> 30 / (runs.incrementAndGet() / 3)));

    assertThat(await(caller.call(Route.call("flaky", Codec.utf8(), Codec.int32()), "")))
        .isEqualTo(30);
    for (int again = 0; again < 2; again++) {
      assertFails(caller.call(ASK, "?"), ErrorCode.APPLICATION);
      await(caller.oneWay(TELL, "?"));
    }
    assertThat(seen).isEmpty();
  }

  @Test
  void whatAHandlerThrowsFailsItsCallAlone() {
    Connection caller =
        connect(
            Service.builder()
                .blockingLimit(1, 0)
                .blockingCall(
                    ASK,
                    (_, text) -> {
                      switch (text) {
                        case "checked" -> throw new IOException("disk");
                        case "fatal" -> throw new StackOverflowError("deep");
                        default -> throw SluiceException.application(7, "no");
                      }
                    }));

    assertFails(caller.call(ASK, "checked"), ErrorCode.HANDLER_FAILED);
    assertFails(caller.call(ASK, "fatal"), ErrorCode.HANDLER_FAILED);
    assertThat(failureOf(caller.call(ASK, "")).applicationCode()).isEqualTo(7);
    assertThat(logs.at(Level.WARNING)).hasSize(2).anyMatch(entry -> entry.contains("disk"));
  }

  @Test
  void callsBeyondTheLimitWaitAndThenAreRefused() {
    Connection caller = connect(holding().blockingLimit(2, 3));
    var replies = Flux.range(0, 5).flatMap(n -> caller.call(ASK, "" + n)).count().toFuture();
    eventually(() -> seen.size() == 2);

    assertThat(failureOf(caller.call(ASK, "sixth")))
        .returns(ErrorCode.TOO_MANY_STREAMS, SluiceException::code)
        .returns(true, SluiceException::neverRan)
        .hasMessageContaining("blockingLimit");
    assertThat(seen).hasSize(2);
    await(caller.oneWay(TELL, "another route"));
    gate.countDown();
    assertThat(await(Mono.fromFuture(replies))).isEqualTo(5);
    assertThat(await(Flux.range(0, 2000).flatMap(_ -> caller.call(ASK, ""), 5).count()))
        .isEqualTo(2000);
    assertThatIllegalArgumentException().isThrownBy(() -> Service.builder().blockingLimit(0, 1));
  }

  @Test
  void aClientAvoidsAServerThatHasRefusedACall() {
    Server full = serve(holding().blockingLimit(1, 0));
    Sinks.One<String> slow = Sinks.one();
    Server busy = serve(Service.builder().call(ASK, (_, _) -> slow.asMono()));
    Node node = rig.node();
    Client client = node.client(full.address(), busy.address());
    client.states().subscribe();
    eventually(() -> node.connections().size() == 2);
    int refused = 0;

    while (slow.currentSubscriberCount() < 50) {
      int before = slow.currentSubscriberCount() + seen.size();
      var call = client.call(ASK, "").toFuture();
      eventually(() -> call.isDone() || slow.currentSubscriberCount() + seen.size() > before);
      refused += call.isDone() ? 1 : 0;
      assertThat(refused).isLessThan(25);
    }
  }

  @Test
  void aWaitingCallThatExpiresOrIsCancelledNeverRuns() {
    Connection caller = connect(holding().blockingLimit(1, 2));
    var first = caller.call(ASK, "call").toFuture();
    await(caller.oneWay(TELL, "one-way"));
    eventually(() -> seen.size() == 2);

    assertFails(caller.withDeadline(BRIEF).call(ASK, "late"), ErrorCode.DEADLINE_EXCEEDED);
    assertFails(caller.withDeadline(BRIEF).oneWay(TELL, "late"), ErrorCode.DEADLINE_EXCEEDED);
    roundTrip(caller);
    Disposable cancelled =
        Mono.when(caller.call(ASK, "left"), caller.oneWay(TELL, "left")).subscribe();
    roundTrip(caller);
    cancelled.dispose();
    roundTrip(caller);
    gate.countDown();

    await(Mono.fromFuture(first).then(caller.call(ASK, "last")));
    await(caller.oneWay(TELL, "last").then(caller.shutdown(Rig.PATIENCE)));
    eventually(() -> seen.size() >= 4);
    assertThat(seen).containsExactlyInAnyOrder("call", "one-way", "last", "last");
    assertThat(logs.at(Level.WARNING)).isEmpty();
  }

  @Test
  void aRunningHandlerIsToldButNotInterruptedAndItsReplyIsFreed() {
    ByteBuf reply = Unpooled.buffer().writeInt(1);
    Route.Call<String, ByteBuf> fetch = Route.call("fetch", Codec.utf8(), Codec.byteBuf());
    Connection caller =
        connect(
            Services.echoing()
                .blockingCall(
                    fetch,
                    (call, text) -> {
                      held(text);
                      seen.add("cancelled " + call.isCancelled());
                      return reply;
                    }));
    Disposable call = caller.call(fetch, "began").subscribe();
    eventually(() -> seen.size() == 1);
    call.dispose();
    roundTrip(caller);
    gate.countDown();

    eventually(() -> reply.refCnt() == 0);
    assertThat(seen).containsExactly("began", "cancelled true");
  }

  @Test
  void aDeadlineInterruptsAHandlerThatAskedAndLogsNoWarning() {
    Connection caller =
        connect(
            Services.echoing()
                .blockingCall(
                    ASK,
                    (call, text) -> {
                      call.interruptOnCancel();
                      return held(text);
                    }));
    roundTrip(caller);

    assertFails(
        caller.withDeadline(Duration.ofSeconds(1)).call(ASK, "?"), ErrorCode.DEADLINE_EXCEEDED);
    eventually(() -> logs.at(Level.FINE).toString().contains("InterruptedException"));
    assertThat(logs.at(Level.WARNING)).isEmpty();
  }

  @Test
  void aStreamWaitsForDemandAndStopsAtACancel() {
    AtomicInteger sent = new AtomicInteger();
    CompletableFuture<Throwable> stopped = new CompletableFuture<>();
    Connection caller =
        connect(
            Services.echoing()
                .blockingStream(
                    COUNT,
                    (_, count, replies) -> {
                      try {
                        for (sent.set(0); sent.get() < count; sent.incrementAndGet()) {
                          replies.accept(sent.get());
                        }
                      } catch (RuntimeException e) {
                        stopped.complete(e);
                        throw e;
                      }
                      if (count == 2) {
                        throw SluiceException.application(2, "no more");
                      }
                    }));

    assertThat(await(caller.stream(COUNT, 20_000).collectList()))
        .isEqualTo(IntStream.range(0, 20_000).boxed().toList());
    StepVerifier.create(caller.stream(COUNT, 2))
        .expectNext(0, 1)
        .expectErrorMessage("no more")
        .verify(Rig.PATIENCE);
    StepVerifier.create(caller.stream(COUNT, 1000), 3)
        .expectNext(0, 1, 2)
        .thenCancel()
        .verify(Rig.PATIENCE);
    assertThat(await(Mono.fromFuture(stopped))).isInstanceOf(CancellationException.class);
    assertThat(sent).hasValue(3);
    roundTrip(caller);
    assertThat(logs.at(Level.WARNING)).isEmpty();
  }

  @Test
  void aHandlerMayLendARegionInARecordThatAClientReads() {
    record Snapshot(int version, RemoteRegion handle) {}
    var snapshots = Route.stream("snapshots", Codec.int32(), Codec.record(Snapshot.class));
    Node owner = rig.node();
    Region state = owner.allocate(8);
    state.segment().fill((byte) 5);
    Service.Builder lending =
        Service.builder()
            .blockingStream(
                snapshots,
                (call, version, replies) -> {
                  replies.accept(
                      new Snapshot(version, await(call.lend(state, Access.REMOTE_READ))));
                  gate.await();
                });
    Node reader = rig.node();
    Client client = reader.client(serve(owner, lending).address());
    Region copy = reader.allocate(8);

    await(
        client.stream(snapshots, 1)
            .concatMap(snapshot -> client.read(snapshot.handle(), 0, copy).thenReturn(snapshot))
            .next());
    assertThat(Rig.bytesOf(copy)).containsOnly(5);
  }

  @Test
  void aGracefulShutdownWaitsForHandlersWhoseCallersHaveLeft() {
    Server server = serve(holding());
    Connection caller = await(rig.node().connect(server.address()));
    caller.call(ASK, "call").onErrorComplete().subscribe();
    eventually(() -> seen.size() == 1);
    await(caller.shutdown(Duration.ZERO));

    StepVerifier.create(server.shutdown(Rig.PATIENCE))
        .expectSubscription()
        .expectNoEvent(Duration.ofMillis(300))
        .then(gate::countDown)
        .expectComplete()
        .verify(Rig.PATIENCE);
    assertThat(logs.at(Level.WARNING)).isEmpty();
  }

  @Test
  void aGracefulShutdownRunsTheCallsThatWait() {
    Server server = serve(holding().blockingLimit(1, 8));
    Connection caller = await(rig.node().connect(server.address()));
    var all =
        Flux.range(0, 3)
            .flatMap(_ -> Mono.when(caller.call(ASK, ""), caller.oneWay(TELL, "")))
            .then()
            .toFuture();
    roundTrip(caller);

    var down = server.shutdown(Rig.PATIENCE).toFuture();
    gate.countDown();
    await(Mono.fromFuture(all).then(Mono.fromFuture(down)));
    assertThat(seen).hasSize(6);
  }

  @Test
  void aCodecThatReusesItsObjectIsRefusedButAConstantIsNot() {
    int[] reused = new int[1];
    Codec<int[]> reusing =
        Codec.int32()
            .map(
                value -> {
                  reused[0] = value;
                  return reused;
                },
                array -> array[0]);
    Route.Call<int[], Integer> unsafe = Route.call("unsafe", reusing, Codec.int32());
    Route.Call<Integer, Integer> safe = Route.call("safe", Codec.int32(), Codec.int32());
    Connection caller =
        connect(
            Service.builder()
                .blockingCall(unsafe, (_, array) -> array[0])
                .blockingCall(safe, (_, n) -> n));

    assertThat(failureOf(caller.call(unsafe, new int[] {1})))
        .returns(ErrorCode.CODEC_FAILED, SluiceException::code)
        .returns(true, SluiceException::neverRan);
    assertThat(logs.at(Level.WARNING)).singleElement().asString().contains("unsafe", "the same");
    assertThat(await(caller.call(safe, 1))).isOne();
  }
}
