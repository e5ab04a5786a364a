package io.sluice.netty;

import static io.netty.channel.ChannelOption.ALLOW_HALF_CLOSURE;
import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.RECVBUF_ALLOCATOR;
import static io.netty.channel.ChannelOption.SO_LINGER;
import static io.netty.channel.ChannelOption.SO_RCVBUF;
import static io.sluice.netty.End.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.sluice.netty.End.Pair;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** How bytes flow and stop, on each device. */
@ParameterizedClass
@ValueSource(strings = {"shm", "sim", "tcp"})
@ExtendWith(Leaks.class)
@SuppressWarnings("FutureReturnValueIgnored")
class FlowTest {
  private static final int SLOTS = 4;
  private static final int SLOT_BYTES = 4096;
  private static final int KIB = 1024;

  private final Loops loops;

  FlowTest(String scheme) {
    loops =
        new Loops(
            SluiceTransport.of(scheme)
                .withSlots(SLOTS, SLOT_BYTES)
                .withPeerTimeout(Duration.ofMinutes(1)));
  }

  @AfterEach
  void stop() {
    loops.close();
  }

  private static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  /** Stops an end's loop, and so its credits, until the result is completed. */
  private static CompletableFuture<Void> freeze(End end) {
    CompletableFuture<Void> frozen = new CompletableFuture<>();
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    end.channel()
        .eventLoop()
        .execute(
            () -> {
              frozen.complete(null);
              thaw.join();
            });
    frozen.join();
    return thaw;
  }

  private static List<ChannelFuture> sendInKibs(End end, byte[] bytes) {
    List<ChannelFuture> writes = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += KIB) {
      writes.add(end.send(Arrays.copyOfRange(bytes, at, at + KIB)));
    }
    return writes;
  }

  private static long done(List<ChannelFuture> writes) {
    return writes.stream().filter(ChannelFuture::isSuccess).count();
  }

  @Test
  void writabilityFollowsCredits() throws InterruptedException {
    Pair pair = End.connect(loops.server(), loops.client());
    byte[] bytes = bytes(256 * KIB);
    CompletableFuture<Void> thaw = freeze(pair.server());
    try {
      List<ChannelFuture> writes = pair.client().onLoop(() -> sendInKibs(pair.client(), bytes));
      Thread.sleep(50);
      assertThat(done(writes) * KIB).isBetween(1L, (long) SLOTS * SLOT_BYTES);
      assertThat(pair.client().channel().isWritable()).isFalse();
    } finally {
      thaw.complete(null);
    }
    await(() -> pair.server().received.size() == bytes.length);
    assertThat(pair.server().received.toByteArray()).isEqualTo(bytes);
    assertThat(pair.client().writability).containsExactly(false, true);
  }

  @Test
  void withoutAutoReadTheSenderStopsAtTheReceiveBuffer() throws InterruptedException {
    Pair pair =
        End.connect(
            loops.server().childOption(AUTO_READ, false).childOption(SO_RCVBUF, 32 * KIB),
            loops.client());
    byte[] bytes = bytes(256 * KIB);
    List<ChannelFuture> writes = pair.client().onLoop(() -> sendInKibs(pair.client(), bytes));
    await(() -> done(writes) >= 32);
    Thread.sleep(50);
    assertThat(done(writes)).isEqualTo(32);
    assertThat(pair.server().received.size()).isZero();
    assertThat(pair.client().channel().isWritable()).isFalse();

    pair.server().channel().config().setAutoRead(true);
    await(() -> pair.server().received.size() == bytes.length);
    assertThat(pair.server().received.toByteArray()).isEqualTo(bytes);
    assertThat(pair.client().channel().isWritable()).isTrue();
  }

  @Test
  void eachReadGivesOneBuffer() {
    Pair pair =
        End.connect(
            loops.server(),
            loops
                .client()
                .option(AUTO_READ, false)
                .option(RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(2)));
    pair.server().send("abcde").syncUninterruptibly();
    for (String soFar : List.of("ab", "abcd", "abcde")) {
      pair.client().channel().read();
      pair.client().awaitText(soFar);
    }
  }

  @Test
  void writesOfEverySizeArriveInOrderThroughATinyWindow() {
    Pair pair = End.connect(loops.server().childOption(SO_RCVBUF, 5000), loops.client());
    byte[] bytes = bytes(300 * KIB);
    Random sizes = new Random(7);
    for (int at = 0; at < bytes.length; ) {
      int length = Math.min(bytes.length - at, sizes.nextInt(1 << sizes.nextInt(15)));
      ByteBuf halves =
          Unpooled.wrappedBuffer(
              Unpooled.wrappedBuffer(bytes, at, length / 2),
              Unpooled.directBuffer().writeBytes(bytes, at + length / 2, length - length / 2));
      pair.client().channel().writeAndFlush(halves);
      at += length;
    }
    await(() -> pair.server().received.size() == bytes.length);
    assertThat(pair.server().received.toByteArray()).isEqualTo(bytes);
  }

  @Test
  void aHalfClosedChannelStillCarriesTheAnswer() {
    Pair pair = End.connect(loops.server().childOption(ALLOW_HALF_CLOSURE, true), loops.client());
    pair.client().send("question");
    pair.client().channel().shutdownOutput().syncUninterruptibly();
    await(() -> pair.server().events.size() == 2);
    pair.server().awaitText("question");
    assertThat(pair.server().events)
        .containsExactly(
            ChannelInputShutdownEvent.INSTANCE, ChannelInputShutdownReadComplete.INSTANCE);
    assertThat(pair.server().channel().isInputShutdown()).isTrue();
    assertThat(pair.server().channel().isOutputShutdown()).isFalse();
    assertThat(pair.client().send("more").awaitUninterruptibly().cause())
        .isInstanceOf(ClosedChannelException.class);

    pair.server().send("answer");
    pair.server().channel().close();
    pair.client().awaitClosed();
    pair.client().awaitText("answer");
    assertThat(pair.client().events).containsExactly(ChannelOutputShutdownEvent.INSTANCE);
    assertThat(pair.client().errors).isEmpty();
  }

  @Test
  void aShutDownInputDropsWhatArrivesAndNeverStallsThePeer() {
    Pair pair = End.connect(loops.server().childOption(SO_RCVBUF, 8 * KIB), loops.client());
    pair.server().channel().shutdownInput().syncUninterruptibly();
    pair.client().send(bytes(64 * KIB)).syncUninterruptibly();
    pair.server().send("still here");
    pair.client().awaitText("still here");
    assertThat(pair.server().received.size()).isZero();
  }

  @Test
  void aCloseDeliversWhatThePeerHasRoomForAndFailsTheRest() {
    Pair pair = End.connect(loops.server().childOption(SO_RCVBUF, 64 * KIB), loops.client());
    byte[] bytes = bytes(128 * KIB);
    CompletableFuture<Void> thaw = freeze(pair.server());
    List<ChannelFuture> writes = pair.client().onLoop(() -> sendInKibs(pair.client(), bytes));
    pair.client().channel().close().syncUninterruptibly();
    thaw.complete(null);

    pair.server().awaitClosed();
    assertThat(pair.server().received.toByteArray()).isEqualTo(Arrays.copyOf(bytes, 64 * KIB));
    assertThat(pair.server().errors).isEmpty();
    assertThat(done(writes)).isEqualTo(64);
    assertThat(writes.getLast().awaitUninterruptibly().cause())
        .isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aListenerThatClosesInMidFlushRepeatsNothing() {
    Pair pair = End.connect(loops.server(), loops.client());
    pair.client()
        .onLoop(
            () -> {
              pair.client()
                  .channel()
                  .write(Unpooled.wrappedBuffer(new byte[] {'a'}))
                  .addListener(ChannelFutureListener.CLOSE);
              return pair.client().send("b");
            });
    pair.server().awaitClosed();
    assertThat(pair.server().received.toByteArray()).containsExactly('a', 'b');
  }

  @Test
  void stoppingALoopDeliversItsLastWrites() {
    Pair pair = End.connect(loops.server(), loops.client());
    byte[] bytes = bytes(64 * KIB);
    pair.client().onLoop(() -> pair.client().send(bytes));
    loops.client.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    pair.server().awaitClosed();
    assertThat(pair.server().received.toByteArray()).isEqualTo(bytes);
  }

  @Test
  void aFailedWriteDoesNotLoseThePeersLastWords() {
    Pair pair = End.connect(loops.server(), loops.client().option(AUTO_READ, false));
    pair.server().send("goodbye");
    pair.server().channel().close();
    await(() -> pair.client().send("?").awaitUninterruptibly().cause() instanceof SocketException);
    pair.client().channel().config().setAutoRead(true);
    pair.client().awaitClosed();
    pair.client().awaitText("goodbye");
  }

  @Test
  void aResetFailsThePeersWaitingWrites() {
    Pair pair =
        End.connect(
            loops.server().childOption(AUTO_READ, false).childOption(SO_LINGER, 0), loops.client());
    ChannelFuture stuck = pair.client().send(bytes(1024 * KIB));
    pair.server().channel().close();
    pair.client().awaitClosed();
    assertThat(stuck.awaitUninterruptibly().cause()).isInstanceOf(IOException.class);
    assertThat(pair.client().errors.getFirst()).hasMessage("Connection reset by peer");
  }

  @Test
  void anAllocatorThatFailsEndsOnlyItsChannel() {
    OutOfMemoryError full = new OutOfMemoryError("no buffers");
    FixedRecvByteBufAllocator failing =
        new FixedRecvByteBufAllocator(1) {
          @Override
          @SuppressWarnings("deprecation")
          public Handle newHandle() {
            return new MaxMessageHandle() {
              @Override
              public int guess() {
                return 1;
              }

              @Override
              public ByteBuf allocate(ByteBufAllocator allocator) {
                throw full;
              }
            };
          }
        };
    Pair healthy = End.connect(loops.server(), loops.client());
    Pair pair = End.connect(loops.server().childOption(RECVBUF_ALLOCATOR, failing), loops.client());
    pair.client().send("x");
    pair.client().awaitClosed();
    assertThat(pair.server().errors).containsExactly(full);
    healthy.client().send("fine");
    healthy.server().awaitText("fine");
  }
}
