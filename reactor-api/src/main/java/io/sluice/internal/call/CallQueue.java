package io.sluice.internal.call;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.internal.Outcome;
import io.sluice.transport.poller.TurnBudget;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Starts each of a client's calls on the lane with the fewest outstanding, or keeps it until one
 * has room. Calls leave in the order of their coming. Any thread.
 */
public final class CallQueue extends Target {
  /** Whoever finds it lanes. */
  public interface Supply {
    /** A call has been made. Cheap, unless there is something to dial. */
    void onCall();

    Scheduler clock();

    /** Why no server can be reached, if none can. */
    @Nullable SluiceException failure();
  }

  private static final int MIN_SWEEP = 1024;

  final Supply supply;
  private final int limit;

  /** With calls that have left, until they reach the front or are swept out. */
  private final Queue<QueuedCall> calls = new ConcurrentLinkedQueue<>();

  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicInteger unswept = new AtomicInteger();
  private final AtomicLong round = new AtomicLong();
  private final Outcome drained = new Outcome();
  private volatile Lane[] lanes = {};
  private volatile boolean closed;
  private volatile boolean stopped;

  /** Where a search starts, so that idle lanes take turns. Threads may race on it. */
  private int turn;

  public CallQueue(int limit, Supply supply) {
    this.limit = limit;
    this.supply = supply;
  }

  public boolean isEmpty() {
    return waiting.get() == 0;
  }

  public void use(List<Lane> usable) {
    lanes = usable.toArray(Lane[]::new);
    if (!isEmpty()) {
      wakeOneWithRoom();
    }
  }

  @Override
  void start(CallPlan plan, Object request, CoreSubscriber<? super Object> subscriber) {
    Lane lane = isEmpty() && !closed ? enterLane() : null;
    if (lane != null) {
      new ClientCall(lane, plan, request, 0).start(subscriber);
      supply.onCall();
      return;
    }
    long since = round.get();
    if (!closed) {
      // Early, so that the deadline runs on the clock of the servers' device.
      supply.onCall();
    }
    QueuedCall call = new QueuedCall(this, plan, request, subscriber, 0);
    subscriber.onSubscribe(call);
    // Counted first, so that a close either sees this call or is seen by it.
    boolean fits = waiting.incrementAndGet() <= limit;
    if (closed) {
      call.refuse(isClosed());
    } else if (!fits) {
      call.refuse(
          Failures.neverRan(
              ErrorCode.TOO_MANY_STREAMS,
              limit
                  + " calls already wait for a server. Limit the concurrency, or raise the client's queue."));
    } else {
      add(call, since);
    }
  }

  /** Takes a call that its connection never sent. It was accepted before, so no limit applies. */
  void takeBack(QueuedCall call) {
    waiting.incrementAndGet();
    add(call, round.get());
  }

  private void add(QueuedCall call, long since) {
    call.beginWait(since);
    calls.add(call);
    if (stopped) {
      failBefore(Long.MAX_VALUE, isClosed());
    } else {
      wakeOneWithRoom();
      supply.onCall();
    }
  }

  private static SluiceException isClosed() {
    return Failures.neverRan(ErrorCode.CLOSED, "The client is closed. Create another.");
  }

  private @Nullable Lane enterLane() {
    while (true) {
      Lane[] all = lanes;
      Lane best = null;
      int least = Integer.MAX_VALUE;
      int first = all.length < 2 ? 0 : Math.floorMod(turn++, all.length);
      for (int i = 0; i < all.length && least > 0; i++) {
        Lane lane = all[first + i < all.length ? first + i : first + i - all.length];
        int load = lane.load();
        if (load < least) {
          best = lane;
          least = load;
        }
      }
      if (best == null || best.tryEnter(least)) {
        return best;
      }
    }
  }

  private void wakeOneWithRoom() {
    for (Lane lane : lanes) {
      if (lane.load() < Integer.MAX_VALUE) {
        lane.wake();
        return;
      }
    }
  }

  /**
   * Starts the calls that there is room for, and returns false if the turn's time ran out first.
   */
  boolean drain(TurnBudget budget) {
    for (Lane lane; !calls.isEmpty() && (lane = enterLane()) != null; ) {
      QueuedCall next = calls.poll();
      if (next == null || !next.startOn(lane)) {
        lane.leave();
      }
      if (!budget.spend(1)) {
        return false;
      }
    }
    return true;
  }

  /** A call has started or failed, or if {@code early}, has left from the middle. */
  void onLeft(boolean early) {
    int left = waiting.decrementAndGet();
    if (early && unswept.incrementAndGet() > Math.max(MIN_SWEEP, left)) {
      unswept.set(0);
      calls.removeIf(QueuedCall::hasLeft);
    }
    if (left == 0 && closed) {
      drained.complete();
    }
  }

  /** Begins a new round. The calls that wait now are of earlier ones. */
  public long nextRound() {
    return round.incrementAndGet();
  }

  /** Fails the calls that began to wait before that round. */
  public void failBefore(long failedRound, SluiceException cause) {
    Outcome failure = new Outcome();
    for (Iterator<QueuedCall> each = calls.iterator(); each.hasNext(); ) {
      QueuedCall call = each.next();
      if (call.round() >= failedRound) {
        break;
      }
      each.remove();
      call.failWith(failure);
    }
    failure.fail(cause);
  }

  /** Takes no new calls. */
  public void close() {
    closed = true;
    if (isEmpty()) {
      drained.complete();
    }
  }

  /** Completes once it is closed and empty. */
  public Mono<Void> onDrained() {
    return drained.asMono();
  }

  /** Fails the calls that wait, now and from now on. */
  public void stop() {
    stopped = true;
    failBefore(Long.MAX_VALUE, isClosed());
  }
}
