package io.sluice.transport.stream;

import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import java.util.ArrayDeque;

/**
 * Tells the users of streams that have all ended at once, as many in a turn as its time allows. The
 * streams themselves are already closed, so the connection's own end does not wait for this.
 */
final class Endings extends Signal {
  private final Poller poller;
  private final ArrayDeque<Runnable> untold = new ArrayDeque<>();

  Endings(Poller poller) {
    this.poller = poller;
  }

  void add(Runnable telling) {
    untold.addLast(telling);
  }

  /** Returns whether all have been told. If not, it goes on in the next turn. */
  boolean tell() {
    for (Runnable next; (next = untold.pollFirst()) != null; ) {
      next.run();
      if (!poller.budget().spend(1) && !untold.isEmpty()) {
        poller.raise(this);
        return false;
      }
    }
    return true;
  }

  @Override
  protected void onSignal() {
    tell();
  }
}
