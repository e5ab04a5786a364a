package io.sluice.netty;

import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.CONNECT_TIMEOUT_MILLIS;
import static io.netty.channel.ChannelOption.SO_BACKLOG;
import static io.sluice.netty.End.await;
import static io.sluice.netty.End.listen;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import io.sluice.netty.End.Pair;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** How connections begin, or fail to, on each device. */
@ParameterizedClass
@ValueSource(strings = {"shm", "sim", "tcp"})
@ExtendWith(Leaks.class)
@SuppressWarnings("FutureReturnValueIgnored")
class ConnectTest {
  private final Loops loops;

  ConnectTest(String scheme) {
    loops = new Loops(scheme);
  }

  @AfterEach
  void stop() {
    loops.close();
  }

  private static ChannelFuture dial(Bootstrap client, Channel listener) {
    return client.handler(new End()).connect(listener.localAddress());
  }

  private static Throwable failure(ChannelFuture future) {
    return future.awaitUninterruptibly().cause();
  }

  private Channel listenWithoutAccepting() {
    return listen(
        loops.server().option(AUTO_READ, false).option(SO_BACKLOG, 1).childHandler(new End()));
  }

  @Test
  void oneLoopCanListenServeAndConnect() {
    Pair pair =
        End.connect(
            new ServerBootstrap()
                .group(loops.client)
                .channelFactory(loops.transport.serverChannelFactory()),
            loops.client());
    pair.client().send("hello");
    pair.server().awaitText("hello");
    assertThat(pair.server().channel().localAddress())
        .isEqualTo(pair.client().channel().remoteAddress());
  }

  @Test
  void anAddressInUseIsABindException() {
    Channel first = listen(loops.server().childHandler(new End()));
    assertThat(failure(loops.server().childHandler(new End()).bind(first.localAddress())))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("in use");
  }

  @Test
  void aClosedServerRefusesItsWaitingPeers() throws InterruptedException {
    Channel listener = listenWithoutAccepting();
    ChannelFuture waiting = dial(loops.client(), listener);
    assertThat(waiting.await(50)).isFalse();
    listener.close();
    assertThat(failure(waiting)).isInstanceOf(ConnectException.class);
    waiting.channel().closeFuture().sync();
  }

  @Test
  void peersWaitForAReadUpToTheBacklog() {
    Channel listener = listenWithoutAccepting();
    ChannelFuture one = dial(loops.client(), listener);
    ChannelFuture other = dial(loops.client(), listener);
    await(() -> one.isDone() || other.isDone());
    ChannelFuture waiting = one.isDone() ? other : one;
    assertThat((one.isDone() ? one : other).cause())
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("backlog is full");
    listener.read();
    assertThat(waiting.syncUninterruptibly().channel().isActive()).isTrue();
  }

  @Test
  void aConnectTimesOutOrIsCancelled() {
    assertThat(
            failure(
                dial(loops.client().option(CONNECT_TIMEOUT_MILLIS, 50), listenWithoutAccepting())))
        .isInstanceOf(ConnectTimeoutException.class);

    Channel channel = loops.client().handler(new End()).register().syncUninterruptibly().channel();
    ChannelFuture connect = channel.connect(listenWithoutAccepting().localAddress());
    loops.client.submit(() -> connect.cancel(false));
    channel.closeFuture().syncUninterruptibly();
    assertThat(connect.isCancelled()).isTrue();
  }

  @Test
  void aLocalPortCannotBeChosen() {
    Channel listener = listenWithoutAccepting();
    assertThat(failure(dial(loops.client().localAddress(NetUtil.LOCALHOST, 4000), listener)))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("the device chooses");
  }

  @Test
  void onlyPeersWithTheSecretReachAHandler() {
    SluiceTransport right = loops.transport.withSecret("the right long secret".getBytes(UTF_8));
    SluiceTransport wrong = loops.transport.withSecret("the wrong long secret".getBytes(UTF_8));
    try (Loops guarded = new Loops(right);
        Loops guessing = new Loops(wrong)) {
      End server = new End();
      Channel listener = listen(guarded.server().childHandler(server));
      assertThat(failure(dial(guessing.client(), listener))).hasMessageContaining("secret");
      assertThat(failure(dial(loops.client(), listener))).hasMessageContaining("secret");
      assertThat(server.wasActive()).isFalse();
      dial(guarded.client(), listener).syncUninterruptibly();
      assertThat(server.channel().isActive()).isTrue();
    }
  }

  @Test
  void aPeerThatHasNotProvedTheSecretMakesWayForOneThatCan() {
    SluiceTransport transport = loops.transport.withSecret("the right long secret".getBytes(UTF_8));
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    try (Loops guarded = new Loops(transport);
        Loops stalling = new Loops(transport)) {
      BlockingQueue<Channel> accepted = new LinkedBlockingQueue<>();
      Channel listener =
          listen(
              guarded
                  .server()
                  .option(SO_BACKLOG, 1)
                  .childHandler(new End())
                  .handler(
                      new ChannelInboundHandlerAdapter() {
                        @Override
                        public void channelRead(ChannelHandlerContext context, Object child) {
                          if (accepted.isEmpty()) {
                            // The first peer freezes before it is answered.
                            CompletableFuture<Void> frozen = new CompletableFuture<>();
                            stalling.client.execute(
                                () -> {
                                  frozen.complete(null);
                                  thaw.join();
                                });
                            frozen.join();
                          }
                          context.fireChannelRead(child);
                          accepted.add((Channel) child);
                        }
                      }));
      try {
        dial(stalling.client(), listener);
        await(() -> !accepted.isEmpty());
        guarded.worker.submit(() -> {}).syncUninterruptibly();

        dial(guarded.client(), listener).syncUninterruptibly();

        await(() -> !accepted.element().isOpen());
      } finally {
        thaw.complete(null);
      }
    }
  }

  @Test
  void aServerChannelWhoseListenerFailsIsToldAndCloses() {
    Channel server = listen(loops.server().childHandler(new End()));
    CompletableFuture<Throwable> told = new CompletableFuture<>();
    server
        .pipeline()
        .addFirst(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                told.complete(cause);
              }
            });
    TransportException removal = new TransportException(Fault.DEVICE_FAILED, "removed");

    server
        .eventLoop()
        .execute(() -> ((SluiceServerSocketChannel) server).onListenerFailed(removal));

    await(server.closeFuture()::isDone);
    assertThat(told.getNow(null)).isInstanceOf(SocketException.class);
  }

  @Test
  void aLoopThatIsNeverIdleStillServesHandshakesTimersAndHeartbeats() {
    try (Loops busy = new Loops(loops.transport.withPeerTimeout(Duration.ofSeconds(2)))) {
      AtomicLong uploaded = new AtomicLong();
      ServerBootstrap server =
          new ServerBootstrap()
              .group(busy.worker)
              .channelFactory(busy.transport.serverChannelFactory());
      Channel sink =
          listen(
              server
                  .clone()
                  .childHandler(
                      new SimpleChannelInboundHandler<ByteBuf>() {
                        @Override
                        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                          uploaded.addAndGet(bytes.readableBytes());
                          // About a megabyte a second.
                          LockSupport.parkNanos(1000L * bytes.readableBytes());
                        }
                      }));
      Channel upload = dial(busy.client(), sink).syncUninterruptibly().channel();
      // Far more than the test has time to read.
      byte[] megabyte = new byte[1 << 20];
      for (int i = 0; i < 1000; i++) {
        upload.write(Unpooled.wrappedBuffer(megabyte));
      }
      upload.flush();
      await(() -> uploaded.get() > 0);

      Pair neighbour = End.connect(server, busy.client());
      busy.worker.schedule(() -> {}, 3, TimeUnit.SECONDS).syncUninterruptibly();
      neighbour.client().send("alive");

      neighbour.server().awaitText("alive");
      assertThat(upload.isActive()).isTrue();
      upload.config().setOption(ChannelOption.SO_LINGER, 0);
    }
  }

  @Test
  void aSilentPeerFailsTheChannel() {
    try (Loops impatient = new Loops(loops.transport.withPeerTimeout(Duration.ofSeconds(1)))) {
      Pair pair = End.connect(loops.server(), impatient.client());
      CompletableFuture<Void> thaw = new CompletableFuture<>();
      pair.server().channel().eventLoop().execute(thaw::join);
      pair.client().awaitClosed();
      thaw.complete(null);
      assertThat(pair.client().errors).singleElement().isInstanceOf(SocketException.class);
    }
  }

  @Test
  void aChannelReturnsToItsLoopButMovesToNoOther() {
    Pair pair = End.connect(loops.server(), loops.client());
    SocketChannel channel = pair.client().channel();
    channel.deregister().syncUninterruptibly();
    pair.server().send("meanwhile").syncUninterruptibly();
    loops.client.register(channel).syncUninterruptibly();
    pair.client().awaitText("meanwhile");

    channel.deregister().syncUninterruptibly();
    assertThat(failure(loops.boss.register(channel))).hasMessageContaining("cannot move");
    pair.server().awaitClosed();
  }
}
