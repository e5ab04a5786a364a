package io.sluice.internal.call;

import io.sluice.transport.poller.Signal;
import io.sluice.transport.session.FramedSession;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A connection of a client, and how many of its calls are outstanding there. Any thread. */
public final class Lane extends Signal {
  /** More than any count of calls. It is added to the load of a lane that is being avoided. */
  private static final int PENALTY = 1 << 24;

  private static final Duration AVOIDED_FOR = Duration.ofSeconds(1);

  final FramedSession session;
  final CallQueue queue;
  private final int limit;
  private final AtomicInteger outstanding = new AtomicInteger();
  private volatile boolean closed;
  private volatile int penalty;

  public Lane(FramedSession session, CallQueue queue) {
    this.session = session;
    this.queue = queue;
    limit = session.streams().maxLocalStreams();
  }

  /** Takes no more calls. */
  public void close() {
    closed = true;
  }

  /** Its outstanding calls, or {@link Integer#MAX_VALUE} if it has room for no other. */
  int load() {
    int count = outstanding.get();
    return closed || count >= limit ? Integer.MAX_VALUE : count + penalty;
  }

  boolean tryEnter(int load) {
    return outstanding.compareAndSet(load % PENALTY, load % PENALTY + 1);
  }

  /**
   * A server that refuses calls has few outstanding, and would otherwise attract them. Poller only.
   */
  void onServerFull() {
    if (penalty == 0) {
      penalty = PENALTY;
      session.poller().newTimer(() -> penalty = 0).start(AVOIDED_FOR);
    }
  }

  void leave() {
    outstanding.decrementAndGet();
    if (!queue.isEmpty()) {
      wake();
    }
  }

  /** Has its poller start calls that wait. */
  void wake() {
    session.poller().raise(this);
  }

  @Override
  protected void onSignal() {
    if (!queue.drain(session.poller().budget())) {
      wake();
    }
  }
}
