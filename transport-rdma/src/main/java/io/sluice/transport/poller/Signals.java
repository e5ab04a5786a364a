package io.sluice.transport.poller;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The signals raised for one poller: a plain queue for its own thread, a lock-free stack for the
 * others.
 */
final class Signals {
  private final ArrayDeque<Signal> raised = new ArrayDeque<>();
  private final AtomicReference<@Nullable Signal> crossing = new AtomicReference<>();
  private final Poller poller;

  Signals(Poller poller) {
    this.poller = poller;
  }

  void addLocal(Signal signal) {
    if (!signal.queued) {
      signal.queued = true;
      raised.addLast(signal);
    }
  }

  /** Returns whether the signal was not already on its way. */
  boolean addForeign(Signal signal) {
    if (!signal.startCrossing()) {
      return false;
    }
    Signal top;
    do {
      top = crossing.get();
      signal.nextCrossing = top;
    } while (!crossing.compareAndSet(top, signal));
    return true;
  }

  boolean isEmpty() {
    return raised.isEmpty() && crossing.get() == null;
  }

  /**
   * Runs what has been raised so far, until the budget is spent. The rest, and what these raise,
   * wait for the next call.
   */
  int run(TurnBudget budget) {
    takeCrossing();
    int count = 0;
    for (int left = raised.size(); left > 0 && (count == 0 || budget.spend(1)); left--) {
      count++;
      Signal signal = raised.removeFirst();
      signal.queued = false;
      try {
        signal.onSignal();
      } catch (Throwable thrown) {
        Poller.report(thrown);
      }
      poller.restoreThread();
    }
    return count;
  }

  /** Queues what other threads have raised. */
  void takeCrossing() {
    if (crossing.get() != null) {
      queueCrossing();
    }
  }

  private void queueCrossing() {
    Signal oldest = null;
    for (Signal signal = crossing.getAndSet(null); signal != null; ) {
      Signal older = signal.nextCrossing;
      signal.nextCrossing = oldest;
      oldest = signal;
      signal = older;
    }
    while (oldest != null) {
      Signal signal = oldest;
      oldest = signal.nextCrossing;
      signal.endCrossing();
      addLocal(signal);
    }
  }
}
