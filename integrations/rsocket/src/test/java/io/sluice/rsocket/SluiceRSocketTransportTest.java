package io.sluice.rsocket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rsocket.DuplexConnection;
import io.rsocket.Payload;
import io.rsocket.RSocket;
import io.rsocket.SocketAcceptor;
import io.rsocket.core.RSocketConnector;
import io.rsocket.core.RSocketServer;
import io.rsocket.core.Resume;
import io.rsocket.exceptions.ConnectionErrorException;
import io.rsocket.exceptions.RejectedSetupException;
import io.rsocket.util.DefaultPayload;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Settings;
import io.sluice.SluiceException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.retry.Retry;

/** What RSocket's own suite leaves out: limits, failures and closing. */
class SluiceRSocketTransportTest {
  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final SocketAcceptor ECHO = SocketAcceptor.forRequestResponse(Mono::just);

  private final String address = "shm://rsocket-" + UUID.randomUUID();
  @AutoClose private final Node serverNode = Node.create();
  @AutoClose private final Node clientNode = Node.create();
  private final SluiceRSocketTransport server = SluiceRSocketTransport.create(serverNode, address);
  private final SluiceRSocketTransport client = SluiceRSocketTransport.create(clientNode, address);

  private record Ends(DuplexConnection near, DuplexConnection far) {}

  private Ends connect(SluiceRSocketTransport transport) {
    Sinks.One<DuplexConnection> far = Sinks.one();
    server.start(accepted -> Mono.fromRunnable(() -> far.tryEmitValue(accepted))).block(WAIT);
    return new Ends(transport.connect().block(WAIT), far.asMono().block(WAIT));
  }

  @Test
  void aConnectionForASubscriberWhoLeavesAsItOpensIsClosed() {
    Sinks.One<DuplexConnection> far = Sinks.one();
    server.start(accepted -> Mono.fromRunnable(() -> far.tryEmitValue(accepted))).block(WAIT);
    CompletableFuture<Disposable> attempt = new CompletableFuture<>();

    attempt.complete(
        client
            .connect()
            .map(
                opened -> {
                  attempt.join().dispose();
                  return opened;
                })
            .subscribe());

    far.asMono().flatMap(DuplexConnection::onClose).block(WAIT);
  }

  @Test
  void aSubscriberToOnCloseThatThrowsLeavesTheOthersTold() {
    DuplexConnection near = connect(client).near();
    near.onClose()
        .doOnSuccess(
            _ -> {
              throw new LinkageError("a broken subscriber");
            })
        .subscribe();
    CompletableFuture<Void> other = near.onClose().toFuture();

    near.dispose();

    assertThat(other).succeedsWithin(WAIT);
  }

  private RSocket serve(SluiceRSocketTransport transport, SocketAcceptor acceptor) {
    RSocketServer.create(acceptor).bindNow(transport);
    return RSocketConnector.connectWith(client).block(WAIT);
  }

  private static List<ByteBuf> numbered(int count) {
    return IntStream.range(0, count).mapToObj(Unpooled::copyInt).toList();
  }

  private static String echo(RSocket socket, String text) {
    return socket.requestResponse(DefaultPayload.create(text)).block(WAIT).getDataUtf8();
  }

  @Test
  void streamZeroOvertakesAndTheErrorFrameComesLast() {
    Ends ends = connect(client);
    ends.near.sendFrame(1, Unpooled.copyInt(1));
    ends.near.sendFrame(3, Unpooled.copyInt(2));
    ends.near.sendFrame(0, Unpooled.copyInt(7));
    ends.near.sendErrorAndClose(new ConnectionErrorException("bye"));
    ByteBuf late = Unpooled.copyInt(9);
    ends.near.sendFrame(1, late);

    // An error frame starts with its stream's id, 0.
    StepVerifier.create(ends.far.receive().map(ByteBuf::readInt))
        .expectNext(7, 1, 2, 0)
        .expectError(ClosedChannelException.class)
        .verify(WAIT);
    assertThat(late.refCnt()).isZero();
    assertThat(ends.near.isDisposed()).isTrue();
  }

  @Test
  void aPeerThatNeverReadsOverflowsTheQueueAndEveryFrameIsReleased() {
    Ends ends = connect(client.withMaxQueuedBytes(10_000));
    List<ByteBuf> frames = numbered(1000);
    frames.forEach(frame -> ends.near.sendFrame(1, frame));

    assertThatThrownBy(() -> ends.near.onClose().block(WAIT))
        .hasMessageContainingAll("10000 bytes", "limitRate", "maxQueuedBytes")
        .isInstanceOfSatisfying(
            SluiceException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_REACHED));
    ends.far.onClose().block(WAIT);
    clientNode.close();
    assertThat(frames).allMatch(frame -> frame.refCnt() == 0);
  }

  @Test
  void sendersThatRaceWithDisposeLeakNothing() {
    server.start(accepted -> accepted.receive().onErrorComplete().then()).block(WAIT);
    ConcurrentLinkedQueue<ByteBuf> frames = new ConcurrentLinkedQueue<>();
    for (int round = 0; round < 30; round++) {
      DuplexConnection near = client.connect().block(WAIT);
      int disposeAt = round * 3;
      Flux.range(0, 4)
          .flatMap(
              sender ->
                  Flux.fromIterable(numbered(100))
                      .doOnNext(frames::add)
                      .doOnNext(
                          frame -> {
                            if (sender == 0 && frame.getInt(0) == disposeAt) {
                              near.dispose();
                            }
                            near.sendFrame(sender, frame);
                          })
                      .subscribeOn(Schedulers.boundedElastic()))
          .blockLast(WAIT);
      near.onClose().block(WAIT);
    }
    assertThat(frames).hasSize(12_000).allMatch(frame -> frame.refCnt() == 0);
  }

  @Test
  void anEndlessSourceWithUnlimitedDemandIsStoppedAndTheRequesterToldWhy() {
    RSocket socket =
        serve(
            server.withMaxQueuedBytes(100_000),
            SocketAcceptor.forRequestStream(
                _ -> Flux.<Payload>generate(sink -> sink.next(DefaultPayload.create("tick")))));

    Flux<Payload> ticks = Flux.defer(() -> socket.requestStream(DefaultPayload.create("")));
    assertThat(ticks.limitRate(64).take(2000).count().block(WAIT)).isEqualTo(2000);
    assertThatThrownBy(() -> ticks.blockLast(WAIT))
        .isInstanceOf(ConnectionErrorException.class)
        .hasMessageContaining("limitRate");
  }

  @Test
  void aFireAndForgetJustBeforeDisposeArrives() {
    Sinks.One<String> got = Sinks.one();
    RSocket socket =
        serve(
            server,
            SocketAcceptor.forFireAndForget(
                payload -> Mono.fromRunnable(() -> got.tryEmitValue(payload.getDataUtf8()))));
    socket.fireAndForget(DefaultPayload.create("last words")).block(WAIT);
    socket.dispose();

    assertThat(got.asMono().block(WAIT)).isEqualTo("last words");
  }

  @Test
  void aRejectedSetupGivesItsReason() {
    RSocket socket = serve(server, (_, _) -> Mono.error(new IllegalStateException("no entry")));

    assertThatThrownBy(
            () -> socket.onClose().then(Mono.fromCallable(() -> echo(socket, "x"))).block(WAIT))
        .isInstanceOf(RejectedSetupException.class)
        .hasMessage("no entry");
  }

  @Test
  void disposingOfTheServerEndsItsCallsAndFreesItsAddress() {
    CloseableServer bound =
        RSocketServer.create(
                SocketAcceptor.forRequestStream(p -> Flux.<Payload>never().startWith(p)))
            .bindNow(server);
    RSocket socket = RSocketConnector.connectWith(client).block(WAIT);

    StepVerifier.create(socket.requestStream(DefaultPayload.create("x")))
        .expectNextCount(1)
        .then(bound::dispose)
        .expectError(ClosedChannelException.class)
        .verify(WAIT);
    bound.onClose().block(WAIT);
    assertThat(bound.isDisposed()).isTrue();
    assertThat(echo(serve(server, ECHO), "again")).isEqualTo("again");
  }

  @Test
  void aResumableStreamSurvivesItsConnection() {
    RSocketServer.create(
            SocketAcceptor.forRequestStream(
                _ -> Flux.range(0, 1000).map(i -> DefaultPayload.create("" + i))))
        .resume(new Resume())
        .bindNow(server);
    RSocket socket =
        RSocketConnector.create()
            .resume(new Resume().retry(Retry.fixedDelay(100, Duration.ofMillis(10))))
            .connect(client)
            .block(WAIT);

    List<Integer> got =
        socket
            .requestStream(DefaultPayload.create(""))
            .limitRate(16)
            .map(payload -> Integer.valueOf(payload.getDataUtf8()))
            .doOnNext(
                i -> {
                  if (i == 300) {
                    clientNode.connections().forEach(Connection::close);
                  }
                })
            .collectList()
            .block(WAIT);
    socket.dispose();

    assertThat(got).isEqualTo(IntStream.range(0, 1000).boxed().toList());
    assertThat(clientNode.counters().get(Counter.CONNECTIONS_OPENED)).isEqualTo(2);
  }

  @Test
  void anOversizedPayloadFailsItsRequestOrElseNamesTheSetting() {
    RSocketServer.create(ECHO).bindNow(server);
    try (Node small = Node.create(Settings.builder().maxMessageBytes(1000).build())) {
      SluiceRSocketTransport transport = SluiceRSocketTransport.create(small, address);
      RSocket told = RSocketConnector.connectWith(transport.withMaxFrameLength(1000)).block(WAIT);
      DuplexConnection untold = transport.connect().block(WAIT);

      assertThatIllegalArgumentException().isThrownBy(() -> echo(told, "x".repeat(2000)));
      assertThat(echo(told, "still open")).isEqualTo("still open");
      ByteBuf frame = Unpooled.wrappedBuffer(new byte[2000]);
      untold.sendFrame(1, frame);
      assertThatThrownBy(() -> untold.onClose().block(WAIT))
          .hasMessageContaining("maxMessageBytes");
      assertThat(frame.refCnt()).isZero();
    }
  }

  @Test
  void aSecondReceiveFails() {
    Ends ends = connect(client);
    ends.near.receive().onErrorComplete().subscribe();

    StepVerifier.create(ends.near.receive()).expectError(IllegalStateException.class).verify(WAIT);
    assertThat(ends.near.remoteAddress()).hasToString(address);
  }

  @Test
  void badArgumentsAreRefusedAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SluiceRSocketTransport.create(clientNode, "localhost:7000"))
        .withMessageContaining("shm://name");
    assertThatIllegalArgumentException().isThrownBy(() -> client.withMaxQueuedBytes(0));
    assertThatIllegalArgumentException().isThrownBy(() -> client.withMaxFrameLength(1 << 24));
  }
}
