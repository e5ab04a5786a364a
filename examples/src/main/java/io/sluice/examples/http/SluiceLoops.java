package io.sluice.examples.http;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.ServerSocketChannel;
import io.sluice.netty.SluiceTransport;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.netty.resources.LoopResources;

/** What Reactor Netty's {@code runOn} takes to run on Sluice. */
final class SluiceLoops implements LoopResources {
  private final SluiceTransport transport;
  private final EventLoopGroup group;

  SluiceLoops(SluiceTransport transport, int threads) {
    this.transport = transport;
    group = new MultiThreadIoEventLoopGroup(threads, transport.ioHandlerFactory());
  }

  @Override
  public EventLoopGroup onServer(boolean preferNative) {
    return group;
  }

  @Override
  public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup unused) {
    return type.cast(
        type == ServerSocketChannel.class
            ? transport.serverChannelFactory().newChannel()
            : transport.channelFactory().newChannel());
  }

  @Override
  public <C extends Channel> Class<? extends C> onChannelClass(
      Class<C> type, EventLoopGroup unused) {
    return type;
  }

  @Override
  public Mono<Void> disposeLater(Duration quietPeriod, Duration timeout) {
    return Mono.create(
        done ->
            group
                .shutdownGracefully(
                    quietPeriod.toMillis(), timeout.toMillis(), TimeUnit.MILLISECONDS)
                .addListener(_ -> done.success()));
  }
}
