package io.sluice.perf.compare.contenders;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.sluice.netty.SluiceTransport;
import java.util.function.Function;

/** A Netty transport: all that differs between two contenders with the same application code. */
public final class NettyTransport {
  final Function<WorkSpec, EventLoopGroup> loops;
  final ChannelFactory<? extends ServerChannel> serverChannels;
  final ChannelFactory<? extends Channel> channels;

  private NettyTransport(
      Function<WorkSpec, EventLoopGroup> loops,
      ChannelFactory<? extends ServerChannel> serverChannels,
      ChannelFactory<? extends Channel> channels) {
    this.loops = loops;
    this.serverChannels = serverChannels;
    this.channels = channels;
  }

  /** TCP on loopback. */
  public static NettyTransport epoll() {
    return new NettyTransport(
        EventLoops::single, EpollServerSocketChannel::new, EpollSocketChannel::new);
  }

  /** Sluice's channel on {@code shm}. */
  public static NettyTransport shm() {
    SluiceTransport shm = SluiceTransport.of("shm");
    return new NettyTransport(
        work -> EventLoops.single(work, shm), shm.serverChannelFactory(), shm.channelFactory());
  }
}
