package io.sluice.netty;

import io.netty.channel.IoHandlerContext;
import io.sluice.transport.Limits;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.verbs.Fabric;
import org.agrona.concurrent.SystemNanoClock;

/** Steps one poller on an event loop's own thread, between the loop's tasks. */
final class Driver {
  /** Enough to take a message in, hand it to its channel and post the answer. */
  private static final int TURNS_PER_BURST = 3;

  private static final int TURNS_PER_LAP = 16;
  private static final long CATCH_UP_NANOS = 1_000_000;

  final Poller poller;

  /** Includes those whose channel is closed, and whose last bytes are still on their way. */
  int connections;

  long turns;

  private final long spinNanos;
  private long caughtUpAt = System.nanoTime();
  private final Signal tasksAreWaiting =
      new Signal() {
        @Override
        protected void onSignal() {}
      };

  Driver(Fabric fabric, long spinNanos) {
    this.spinNanos = spinNanos;
    poller = new Poller(fabric, SystemNanoClock.INSTANCE);
    poller.onStart();
  }

  /** Returns once it has done some work, the loop has a task, or a sleep has ended. */
  int run(IoHandlerContext loop) {
    int work = burst();
    if (!loop.canBlock()) {
      return work + catchUp();
    }
    return work > 0 ? work : idle(loop);
  }

  private int burst() {
    int total = 0;
    for (int turn = 0; turn < TURNS_PER_BURST; turn++) {
      turns++;
      int work = poller.doWork();
      if (work == 0) {
        break;
      }
      total += work;
    }
    return total;
  }

  /** The poller counts turns between its looks at timers, and slow tasks make turns rare. */
  private int catchUp() {
    long now = System.nanoTime();
    if (now - caughtUpAt < CATCH_UP_NANOS) {
      return 0;
    }
    caughtUpAt = now;
    return poller.doAllWork();
  }

  private int idle(IoHandlerContext loop) {
    long start = System.nanoTime();
    do {
      for (int turn = 0; turn < TURNS_PER_LAP; turn++) {
        int work = burst();
        if (work > 0) {
          return work;
        }
        Thread.onSpinWait();
      }
      if (!loop.canBlock()) {
        return 0;
      }
    } while (System.nanoTime() - start < spinNanos);
    poller.sleep(loop.delayNanos(System.nanoTime()));
    return burst();
  }

  /** Ends a spin or a sleep. Any thread. */
  void wakeUp() {
    poller.raise(tasksAreWaiting);
  }

  /** Gives closing connections a little time, since no kernel will finish for them. */
  void close() {
    long deadline = System.nanoTime() + Limits.DEFAULT.closeTimeout().toNanos();
    try {
      while (connections > 0 && deadline - System.nanoTime() > 0) {
        if (poller.doAllWork() == 0) {
          poller.sleep(deadline - System.nanoTime());
        }
      }
    } finally {
      poller.onClose();
    }
  }
}
