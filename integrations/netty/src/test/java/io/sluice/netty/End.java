package io.sluice.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One end of a connection, and all that its pipeline saw. */
@ChannelHandler.Sharable
final class End extends SimpleChannelInboundHandler<ByteBuf> {
  final ByteArrayOutputStream received = new ByteArrayOutputStream();
  final List<Object> events = new CopyOnWriteArrayList<>();
  final List<Throwable> errors = new CopyOnWriteArrayList<>();
  final List<Boolean> writability = new CopyOnWriteArrayList<>();
  private final CompletableFuture<SocketChannel> active = new CompletableFuture<>();

  record Pair(End server, End client) {}

  static Pair connect(ServerBootstrap server, Bootstrap client) {
    Pair pair = new Pair(new End(), new End());
    Channel listener = listen(server.childHandler(pair.server));
    client.handler(pair.client).connect(listener.localAddress()).syncUninterruptibly();
    listener.close().syncUninterruptibly();
    return pair;
  }

  static Channel listen(ServerBootstrap server) {
    return server.bind(NetUtil.LOCALHOST, 0).syncUninterruptibly().channel();
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("The condition was not met within a minute.");
      }
      LockSupport.parkNanos(1_000_000);
    }
  }

  SocketChannel channel() {
    return active.join();
  }

  boolean wasActive() {
    return active.isDone();
  }

  ChannelFuture send(byte[] bytes) {
    return channel().writeAndFlush(channel().alloc().buffer().writeBytes(bytes));
  }

  ChannelFuture send(String text) {
    return channel().writeAndFlush(Unpooled.copiedBuffer(text, StandardCharsets.UTF_8));
  }

  void awaitText(String text) {
    await(() -> received.toString(StandardCharsets.UTF_8).equals(text));
  }

  void awaitClosed() {
    channel().closeFuture().syncUninterruptibly();
  }

  <T> T onLoop(Callable<T> task) {
    return channel().eventLoop().submit(task).syncUninterruptibly().getNow();
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    active.complete((SocketChannel) context.channel());
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    received.writeBytes(ByteBufUtil.getBytes(bytes));
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    writability.add(context.channel().isWritable());
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    events.add(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    errors.add(cause);
  }
}
