package io.sluice.internal.call;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * A client's call on one lane. If that stops taking calls before any of this one has been sent, it
 * goes back to the queue, and this object only relays its subscriber's demand and cancel.
 */
final class ClientCall extends OutgoingCall {
  /** Ends a call that every server turns away as soon as it is connected. */
  private static final int MAX_MOVES = 16;

  private static final Duration FULL_FOR = Duration.ofMillis(50);

  private final int moves;
  private @Nullable Lane lane;
  private @Nullable QueuedCall successor;
  private long demand;

  /** Takes over a place in {@code lane}. */
  ClientCall(Lane lane, CallPlan plan, Object request, int moves) {
    super(lane.session, plan, request);
    this.lane = lane;
    this.moves = moves;
  }

  void start(CoreSubscriber<? super Object> subscriber) {
    try {
      subscribe(subscriber, plan.reply());
    } catch (Throwable thrown) {
      // An onSubscribe that throws must not keep the place.
      poller.execute(this::onAbandoned);
      throw thrown;
    }
  }

  @Override
  protected void onAttached(long first) {
    demand = first;
    super.onAttached(first);
  }

  @Override
  protected void onRequested(long more) {
    if (successor == null) {
      demand = Operators.addCap(demand, more);
      super.onRequested(more);
    } else if (more > 0) {
      successor.request(more);
    }
  }

  @Override
  boolean goesElsewhere(TransportException why, Object unsent, @Nullable Duration timeLeft) {
    Lane left = lane;
    CoreSubscriber<? super Object> subscriber = subscriber();
    if (left == null || subscriber == null || moves == MAX_MOVES) {
      return false;
    }
    if (!left.session.streams().takesCalls()) {
      left.close();
      leaveLane();
    } else if (why.fault() == Fault.TOO_MANY_STREAMS) {
      // A call that was made on the connection itself has the place, so it stays taken for a while.
      poller.newTimer(this::leaveLane).start(FULL_FOR);
    } else {
      return false;
    }
    QueuedCall next =
        new QueuedCall(
            left.queue,
            timeLeft == null ? plan : plan.withTimeout(timeLeft),
            unsent,
            subscriber,
            moves + 1);
    successor = next;
    onRequested(demand);
    left.queue.takeBack(next);
    return true;
  }

  @Override
  public void onInputEnded(@Nullable TransportException failure) {
    if (failure != null && failure.fault() == Fault.TOO_MANY_STREAMS && lane != null) {
      lane.onServerFull();
    }
    super.onInputEnded(failure);
  }

  @Override
  protected void onAbandoned() {
    if (successor != null) {
      successor.cancel();
    } else {
      super.onAbandoned();
      leaveLane();
    }
  }

  private void leaveLane() {
    if (lane != null) {
      lane.leave();
      lane = null;
    }
  }
}
