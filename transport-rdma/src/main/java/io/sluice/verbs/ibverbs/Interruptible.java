package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ibverbs.SystemAbi.SignalAction;
import java.lang.foreign.Arena;
import java.util.function.IntSupplier;

/**
 * One system call that another thread can cut short. It borrows the signal with which the JDK wakes
 * a thread that is blocked in a channel, whose handler does nothing and restarts no call.
 */
final class Interruptible {
  /** {@code SIGRTMAX - 2}. */
  private static final int WAKE_UP = 62;

  private final Libraries libraries;
  private long thread;
  private boolean interrupted;

  Interruptible(Libraries libraries) {
    this.libraries = libraries;
  }

  /** Returns the errno of {@code call}. */
  int run(IntSupplier call) {
    synchronized (this) {
      if (interrupted) {
        return Errno.EINTR;
      }
      thread = libraries.call(NativeFunction.PTHREAD_SELF);
    }
    try {
      return call.getAsInt();
    } finally {
      synchronized (this) {
        thread = 0;
      }
    }
  }

  synchronized void interrupt() {
    interrupted = true;
    if (thread != 0 && isHandled()) {
      libraries.call(NativeFunction.PTHREAD_KILL, thread, WAKE_UP);
    }
  }

  /**
   * With no handler, the signal would end the process. The JDK sets one as it first reads a file.
   */
  private boolean isHandled() {
    try (Arena arena = Arena.ofConfined()) {
      long action = Struct.allocate(arena, SignalAction.SIZE);
      return libraries.attempt(NativeFunction.SIGACTION, WAKE_UP, 0, action) == 0
          && SignalAction.SA_HANDLER.get(action) != 0;
    }
  }
}
