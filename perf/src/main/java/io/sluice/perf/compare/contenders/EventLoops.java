package io.sluice.perf.compare.contenders;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.ResourceLeakDetector;
import io.sluice.netty.SluiceTransport;
import java.time.Duration;

/** The event loop of every peer that is built on Netty. */
final class EventLoops {
  private EventLoops() {}

  /** One epoll thread, which never blocks if the work asks for spinning. */
  static EventLoopGroup single(WorkSpec work) {
    SelectStrategy spin = (selectNow, _) -> selectNow.get();
    return single(
        work.spin() ? EpollIoHandler.newFactory(0, () -> spin) : EpollIoHandler.newFactory());
  }

  /** The same on Sluice, whose peers then meet in the work's folder. */
  static EventLoopGroup single(WorkSpec work, SluiceTransport shm) {
    System.setProperty("sluice.shm.dir", work.folder().resolve("shm").toString());
    return single((work.spin() ? shm.withSpin(Duration.ofDays(1)) : shm).ioHandlerFactory());
  }

  private static EventLoopGroup single(IoHandlerFactory handlers) {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    return new MultiThreadIoEventLoopGroup(1, handlers);
  }
}
