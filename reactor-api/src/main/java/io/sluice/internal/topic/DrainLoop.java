package io.sluice.internal.topic;

import io.sluice.transport.poller.CurrentPoller;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.scheduler.Schedulers;

/**
 * Steps that run on whichever thread makes them possible, one thread at a time. A poller takes
 * steps only while its turn has time left, and comes back for the rest in a later turn.
 */
abstract class DrainLoop extends Signal {
  // Starts taken, so that nothing runs before the first drain.
  private final AtomicInteger wakeUps = new AtomicInteger(1);

  /** Whether a step can be taken now. */
  abstract boolean isReady();

  abstract void step(boolean onPoller);

  /** Whether the first step of a wake-up is taken even by a poller that is out of time. */
  abstract boolean isUrgent();

  /** Takes what a step has thrown, which must not reach whoever happened to wake the loop. */
  abstract void onThrown(Throwable thrown);

  final void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      drain();
    }
  }

  @Override
  protected final void onSignal() {
    drain();
  }

  /** For the thread that has taken the loop. */
  final void drain() {
    Poller poller = CurrentPoller.get();
    boolean urgent = isUrgent();
    for (int seen = wakeUps.get(); seen != 0; seen = wakeUps.addAndGet(-seen)) {
      while (isReady()) {
        if (poller != null && !urgent && poller.budget().isSpent()) {
          goOnLater(poller);
          return;
        }
        urgent = false;
        try {
          step(poller != null);
        } catch (Throwable thrown) {
          onThrown(thrown);
        }
        if (poller != null) {
          poller.budget().spend(1);
        }
      }
    }
  }

  private void goOnLater(Poller poller) {
    if (poller.isStopped()) {
      // A topic may outlive the node, whose poller must not be kept from ending.
      var _ = Schedulers.boundedElastic().schedule(this::drain);
    } else {
      poller.raise(this);
    }
  }
}
