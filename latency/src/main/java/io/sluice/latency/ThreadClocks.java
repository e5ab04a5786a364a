package io.sluice.latency;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;

/** What the JVM knows about how the calling thread has spent its time. */
interface ThreadClocks {
  ThreadClocks SYSTEM =
      new ThreadClocks() {
        private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

        @Override
        public long nanoTime() {
          return System.nanoTime();
        }

        @Override
        public long cpuNanos() {
          return threads.getCurrentThreadCpuTime();
        }

        @Override
        public long waits() {
          ThreadInfo thread = threads.getThreadInfo(Thread.currentThread().threadId());
          return thread == null ? 0 : thread.getWaitedCount() + thread.getBlockedCount();
        }
      };

  long nanoTime();

  /** Negative for a virtual thread, whose CPU time is not kept. */
  long cpuNanos();

  /** How many times it has slept, parked or waited for a lock. */
  long waits();
}
