package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.publisher.TestPublisher;

/** An outgoing buffer is released exactly once, however its journey ends. */
class ByteBufTest {
  private static final int LIMIT = 2000;
  private static final Route.Call<ByteBuf, ByteBuf> CALL =
      Route.call("call", Codec.byteBuf(), Codec.byteBuf());
  private static final Route.Channel<ByteBuf, ByteBuf> CHANNEL =
      Route.channel("channel", Codec.byteBuf(), Codec.byteBuf());

  private final Rig rig = new Rig("shm");
  private final Queue<ByteBuf> tracked = new ConcurrentLinkedQueue<>();

  private static Settings.Builder settings() {
    return Rig.settings().slotBytes(256).depth(2).maxMessageBytes(LIMIT);
  }

  /** Holds two more references, so that both a missing release and a second one show. */
  private ByteBuf track(ByteBuf buffer) {
    tracked.add(buffer.retain(2));
    return buffer;
  }

  private ByteBuf buffer(int bytes) {
    return track(Unpooled.wrappedBuffer(new byte[bytes]));
  }

  @AfterEach
  void eachWasReleasedOnce() {
    rig.close();
    assertThat(tracked).isNotEmpty();
    eventually(() -> tracked.stream().allMatch(buffer -> buffer.refCnt() < 3));
    assertThat(tracked.stream().filter(buffer -> buffer.refCnt() != 2))
        .as("released twice")
        .isEmpty();
    tracked.forEach(buffer -> buffer.release(2));
  }

  @Test
  void everyKindOfBufferArrivesAsACopyThatNeedsNoRelease() {
    List<IntFunction<ByteBuf>> kinds =
        List.of(
            Unpooled::buffer,
            Unpooled::directBuffer,
            PooledByteBufAllocator.DEFAULT::directBuffer,
            ByteBufAllocator.DEFAULT::directBuffer,
            size ->
                Unpooled.compositeBuffer()
                    .addComponents(true, Unpooled.directBuffer(1).writeByte(0))
                    .capacity(size)
                    .clear());
    List<byte[]> contents =
        IntStream.range(0, 300).mapToObj(n -> Rig.randomBytes(3 * n, n)).toList();
    Rig.Pair pair = rig.pair(settings());
    Flux<ByteBuf> buffers =
        Flux.range(0, contents.size())
            .map(
                n ->
                    track(
                        kinds
                            .get(n % kinds.size())
                            .apply(1000)
                            .writeByte(9)
                            .writeBytes(contents.get(n))
                            .skipBytes(1)));
    pair.client().send(buffers, Codec.byteBuf()).then(pair.client().closeOutput()).subscribe();

    List<ByteBuf> received =
        await(pair.server().receive(Codec.byteBuf()).doOnNext(ByteBuf::release).collectList());

    assertThat(received.stream().map(ByteBufUtil::getBytes)).containsExactlyElementsOf(contents);
  }

  @Test
  void aReplyThatComesJustAfterItsCallWasCancelled() {
    TestPublisher<ByteBuf> reply =
        TestPublisher.createNoncompliant(TestPublisher.Violation.DEFER_CANCELLATION);
    Service service = Service.builder().call(CALL, (_, _) -> reply.mono()).build();
    Server server = await(rig.node().serve(rig.freshAddress(), service));
    Disposable call = rig.node().client(server.address()).call(CALL, buffer(1)).subscribe();
    eventually(() -> reply.subscribeCount() == 1);
    call.dispose();
    eventually(reply::wasCancelled);

    reply.emit(buffer(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneOverTheLimitWithOrWithoutADiscardHookThatReleases(boolean hook) {
    Rig.Pair pair = rig.pair(settings());
    pair.server().receive(Codec.byteBuf()).onErrorComplete().subscribe();
    Mono<Void> send = pair.client().send(Mono.just(buffer(LIMIT + 1)), Codec.byteBuf());
    assertFails(
        hook ? send.doOnDiscard(ByteBuf.class, ByteBuf::release) : send,
        ErrorCode.MESSAGE_TOO_LARGE);
  }

  enum Ending {
    SENDER_CANCELS,
    RECEIVER_CANCELS,
    SENDER_CLOSES,
    RECEIVER_CLOSES
  }

  @ParameterizedTest
  @EnumSource
  void thoseOfASourceThatRacesTheEndOfItsSend(Ending ending) {
    Node client = rig.node(settings());
    Node server = rig.node(settings());
    for (int round = 0; round < 40; round++) {
      Rig.Pair pair = rig.pair(client, server);
      AtomicBoolean flowing = new AtomicBoolean();
      Flux<ByteBuf> source =
          Flux.range(0, Integer.MAX_VALUE)
              .map(n -> buffer(n % 7 == 0 ? 700 : 20))
              .subscribeOn(Schedulers.single());
      Disposable sending =
          pair.client().send(source, Codec.byteBuf()).onErrorComplete().subscribe();
      Disposable receiving =
          pair.server()
              .receive(Codec.byteBuf())
              .onErrorComplete()
              .subscribe(_ -> flowing.set(true));
      eventually(flowing::get);
      switch (ending) {
        case SENDER_CANCELS -> sending.dispose();
        case RECEIVER_CANCELS -> receiving.dispose();
        case SENDER_CLOSES -> pair.client().close();
        case RECEIVER_CLOSES -> pair.server().close();
      }
    }
  }

  @Test
  void requestsAndRepliesOfCallsThatEndInEveryWay() {
    Service service =
        Service.builder()
            .call(CALL, (_, request) -> Mono.just(buffer(2 * request.readableBytes())))
            .channel(CHANNEL, (_, requests) -> requests.map(_ -> buffer(300)))
            .build();
    Node node = rig.node(settings());
    Connection connection =
        await(
            node.connect(await(rig.node(settings()).serve(rig.freshAddress(), service)).address()));

    await(connection.call(CALL, buffer(500)));
    assertFails(connection.call(CALL, buffer(LIMIT)), ErrorCode.MESSAGE_TOO_LARGE);
    assertFails(connection.call(CALL, buffer(LIMIT + 1)), ErrorCode.MESSAGE_TOO_LARGE);
    assertFails(
        connection.oneWay(Route.oneWay("none", Codec.byteBuf()), buffer(LIMIT)),
        ErrorCode.UNKNOWN_ROUTE);
    assertFails(
        connection.withHeader("big", "x".repeat(300)).call(CALL, buffer(1)),
        ErrorCode.HEADERS_TOO_LARGE);
    assertFails(node.client(rig.unusedAddress()).call(CALL, buffer(1)), ErrorCode.UNAVAILABLE);
    await(
        connection
            .channel(CHANNEL, Flux.range(0, 1000).map(_ -> buffer(100)))
            .limitRate(50)
            .takeUntil(_ -> true)
            .then());
    for (int i = 0; i < 200; i++) {
      connection.call(CALL, buffer(600)).subscribe().dispose();
      connection
          .withDeadline(Duration.ofNanos(1000L * i + 1))
          .call(CALL, buffer(600))
          .onErrorComplete()
          .subscribe();
    }
    connection.close();
    assertFails(connection.call(CALL, buffer(1)), ErrorCode.CLOSED);
    node.close();
    assertFails(connection.call(CALL, buffer(1)), ErrorCode.CLOSED);
  }
}
