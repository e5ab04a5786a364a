package io.sluice.perf.compare.contenders;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.ResourceLeakDetector;

/** The event loop of every peer that is built on Netty. */
final class EventLoops {
  private EventLoops() {}

  /** One epoll thread, which never blocks if the work asks for spinning. */
  static EventLoopGroup single(Work work) {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    SelectStrategy spin = (selectNow, _) -> selectNow.get();
    return new MultiThreadIoEventLoopGroup(
        1, work.spin() ? EpollIoHandler.newFactory(0, () -> spin) : EpollIoHandler.newFactory());
  }
}
