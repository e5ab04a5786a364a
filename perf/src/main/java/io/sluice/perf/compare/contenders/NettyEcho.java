package io.sluice.perf.compare.contenders;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An echo of fixed-size messages over any Netty transport. */
@SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to exceptionCaught.
public final class NettyEcho implements Contender {
  private final NettyTransport sockets;

  public NettyEcho(NettyTransport sockets) {
    this.sockets = sockets;
  }

  @Override
  public String serve(WorkSpec work) throws InterruptedException {
    Channel listener =
        new ServerBootstrap()
            .group(sockets.loops.apply(work))
            .channelFactory(sockets.serverChannels)
            .childHandler(new EchoHandler(work))
            .bind(InetAddress.getLoopbackAddress(), 0)
            .sync()
            .channel();
    return Integer.toString(((InetSocketAddress) listener.localAddress()).getPort());
  }

  @Override
  public RoundDriver connect(WorkSpec work, String port) throws InterruptedException {
    ClientHandler end = new ClientHandler(work);
    Channel channel =
        new Bootstrap()
            .group(sockets.loops.apply(work))
            .channelFactory(sockets.channels)
            .handler(end)
            .connect(InetAddress.getLoopbackAddress(), Integer.parseInt(port))
            .sync()
            .channel();
    return round ->
        channel.eventLoop().execute(() -> end.start(round, channel.pipeline().context(end)));
  }

  /** Reads each message in full, and writes back one of the same number. */
  private static class EchoHandler extends ByteToMessageDecoder {
    private final CheckedPayload payload;

    EchoHandler(WorkSpec work) {
      payload = new CheckedPayload(work.size());
    }

    @Override
    protected final void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
      if (in.readableBytes() >= payload.size()) {
        onMessage(context, payload.read(in));
      }
    }

    void onMessage(ChannelHandlerContext context, long sequence) {
      send(context, sequence);
    }

    final void send(ChannelHandlerContext context, long sequence) {
      context.writeAndFlush(
          payload.write(sequence, context.alloc().ioBuffer(payload.size())), context.voidPromise());
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      Fatal.report(cause);
    }
  }

  private static final class ClientHandler extends EchoHandler {
    private @Nullable Round round;

    ClientHandler(WorkSpec work) {
      super(work);
    }

    void start(Round next, ChannelHandlerContext context) {
      round = next;
      send(context, next.send());
    }

    @Override
    void onMessage(ChannelHandlerContext context, long sequence) {
      Round current = requireNonNull(round);
      current.receive(sequence);
      if (current.hasMoreToSend()) {
        send(context, current.send());
      }
    }
  }
}
