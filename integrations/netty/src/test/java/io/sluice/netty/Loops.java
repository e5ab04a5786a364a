package io.sluice.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.Future;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A loop to listen, one to serve and one to connect, so that every accept changes threads. */
final class Loops implements AutoCloseable {
  final SluiceTransport transport;
  final EventLoopGroup boss;
  final EventLoopGroup worker;
  final EventLoopGroup client;

  Loops(String scheme) {
    this(SluiceTransport.of(scheme));
  }

  Loops(SluiceTransport transport) {
    this.transport = transport;
    boss = new MultiThreadIoEventLoopGroup(1, transport.ioHandlerFactory());
    worker = new MultiThreadIoEventLoopGroup(1, transport.ioHandlerFactory());
    client = new MultiThreadIoEventLoopGroup(1, transport.ioHandlerFactory());
  }

  ServerBootstrap server() {
    return new ServerBootstrap()
        .group(boss, worker)
        .channelFactory(transport.serverChannelFactory());
  }

  Bootstrap client() {
    return new Bootstrap().group(client).channelFactory(transport.channelFactory());
  }

  @Override
  public void close() {
    List<? extends Future<?>> stopping =
        Stream.of(client, worker, boss)
            .map(group -> group.shutdownGracefully(0, 5, TimeUnit.SECONDS))
            .toList();
    stopping.forEach(Future::syncUninterruptibly);
  }
}
