package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.poller.CurrentPoller;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import reactor.core.publisher.Operators;

/** Emits part of a flow on request: at once, or in bursts from another thread. */
final class Source implements Subscription {
  private final Flow flow;
  private final Operation operation;
  private final Life life;
  private final Subscriber<? super Payload> subscriber;
  private final int end;
  private final Flow.Ending ending;
  private final int gapMicros;
  private final boolean slow;
  private long instant = -1;
  private int emittedAtInstant;
  private int next;
  private long askedUpTo;
  private boolean emitting;
  private boolean ended;
  private boolean cancelled;

  Source(Flow flow, Life life, Subscriber<? super Payload> subscriber, int from, int to) {
    this.flow = flow;
    this.life = life;
    this.subscriber = subscriber;
    operation = flow.operation;
    ending = to == flow.count ? flow.ending : Flow.Ending.COMPLETE;
    boolean endsWithBadMessage =
        ending == Flow.Ending.MESSAGE_TOO_LARGE || ending == Flow.Ending.CODEC_FAILED;
    end = endsWithBadMessage ? to + 1 : to;
    next = from;
    askedUpTo = from;
    gapMicros = operation.dice.oneIn(2) ? 0 : operation.dice.between(1, 30);
    slow = operation.twist(3);
  }

  void start() {
    operation.expect(life, Invariant.EVERYTHING_ENDS, this, () -> ended || cancelled);
    subscriber.onSubscribe(this);
    emitSoon();
  }

  @Override
  public void request(long count) {
    askedUpTo = Operators.addCap(askedUpTo, count);
    operation.ledger.require(
        count > 0 && askedUpTo <= flow.demand(),
        Invariant.WITHIN_DEMAND,
        this,
        "was asked for more than its subscriber requested");
    emitSoon();
  }

  private boolean hasSignal() {
    return !ended && !cancelled && (next < askedUpTo || next == end);
  }

  private void emitSoon() {
    if (emitting || !hasSignal()) {
      return;
    }
    emitting = true;
    if (gapMicros == 0) {
      emit(Integer.MAX_VALUE);
    } else {
      life.later(operation.dice.micros(gapMicros), () -> emit(operation.dice.between(1, 20)));
    }
  }

  /** The first signal goes out even after a cancel, as one that races with it would. */
  private void emit(int burst) {
    do {
      if (next < end) {
        checkPace();
        subscriber.onNext(flow.take(next++, life));
      } else if (!cancelled) {
        end();
      }
    } while (--burst > 0 && hasSignal());
    emitting = false;
    emitSoon();
  }

  private void checkPace() {
    if (gapMicros > 0) {
      return;
    }
    operation.ledger.require(
        flow.unsettled() == 0, Invariant.BOUNDED_PULL, this, "was asked while a message waits");
    if (slow && CurrentPoller.get() != null) {
      Mischief.computeForLong();
      long now = CurrentPoller.get().clock().nanoTime();
      emittedAtInstant = now == instant ? emittedAtInstant + 1 : 1;
      instant = now;
      operation.ledger.require(
          emittedAtInstant <= Flow.LONG, Invariant.FAIR_TURNS, this, "kept its poller");
    }
  }

  private void end() {
    ended = true;
    if (ending == Flow.Ending.SOURCE_FAILED) {
      fail();
    } else if (ending == Flow.Ending.APPLICATION) {
      subscriber.onError(SluiceException.application(7, "The source is meant to fail."));
    } else {
      subscriber.onComplete();
    }
  }

  /** What is thrown on a thread of the source's own reaches nobody, so there it is signalled. */
  private void fail() {
    try {
      throw operation.throwAnything(ErrorCode.HANDLER_FAILED);
    } catch (Throwable thrown) {
      if (gapMicros == 0) {
        throw thrown;
      }
      subscriber.onError(thrown);
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public String toString() {
    return "the source of " + operation + " on " + life;
  }
}
