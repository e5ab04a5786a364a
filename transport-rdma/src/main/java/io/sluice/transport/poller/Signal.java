package io.sluice.transport.poller;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Work that any thread can ask a poller to run. Raising it again before it has run costs nothing
 * more, so a poller's queue never holds more entries than there are signals.
 */
public abstract class Signal {
  private static final VarHandle CROSSING = crossingHandle();

  boolean queued;
  @Nullable Signal nextCrossing;
  private volatile boolean crossing;

  private static VarHandle crossingHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Signal.class, "crossing", boolean.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Runs on the poller, and sees everything written before the signal was raised. */
  protected abstract void onSignal();

  /** Whether the caller must hand this signal to the poller, because no one else has. */
  final boolean startCrossing() {
    // Without the fence the poller could clear the flag and then miss the caller's earlier writes.
    VarHandle.fullFence();
    return !crossing && CROSSING.compareAndSet(this, false, true);
  }

  final void endCrossing() {
    nextCrossing = null;
    crossing = false;
  }
}
