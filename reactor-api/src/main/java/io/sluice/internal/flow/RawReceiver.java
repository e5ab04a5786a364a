package io.sluice.internal.flow;

import io.sluice.ErrorCode;
import io.sluice.RawMessage;
import io.sluice.internal.Failures;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.session.RawSession;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/** Gives a raw connection's messages to one subscriber, as it requests them. */
public final class RawReceiver extends Signal implements Subscription {
  private record Message(RawSession.Arrival arrival) implements RawMessage {
    @Override
    public byte[] bytes() {
      return arrival.bytes();
    }

    @Override
    public OptionalInt immediate() {
      Integer immediate = arrival.immediate();
      return immediate == null ? OptionalInt.empty() : OptionalInt.of(immediate);
    }

    @Override
    public OptionalInt bytesWritten() {
      return arrival.written() < 0 ? OptionalInt.empty() : OptionalInt.of(arrival.written());
    }
  }

  private final RawSession session;
  private final Poller poller;
  private final AtomicBoolean taken = new AtomicBoolean();
  private final AtomicLong requested = new AtomicLong();
  private volatile @Nullable CoreSubscriber<? super RawMessage> subscriber;
  private volatile boolean cancelled;
  private @Nullable TransportException failure;
  private boolean closed;
  private long delivered;

  public RawReceiver(RawSession session) {
    this.session = session;
    poller = session.poller();
  }

  /** Any thread. */
  public void subscribe(CoreSubscriber<? super RawMessage> actual) {
    if (taken.getAndSet(true)) {
      Operators.error(
          actual,
          Failures.of(
              ErrorCode.INVALID_USE,
              "A raw connection's receive takes one subscriber, and has had it. Use share() for several."));
      return;
    }
    actual.onSubscribe(this);
    subscriber = actual;
    poller.raise(this);
  }

  @Override
  public void request(long count) {
    if (Operators.validate(count)) {
      requested.accumulateAndGet(count, Operators::addCap);
      poller.raise(this);
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    poller.raise(this);
  }

  /** The messages that wait are still delivered. Poller only. */
  public void onClosed(@Nullable TransportException why) {
    closed = true;
    failure = why;
    onSignal();
  }

  /** Delivers what has arrived and is requested. Poller only. */
  @Override
  public void onSignal() {
    CoreSubscriber<? super RawMessage> actual = subscriber;
    if (actual == null) {
      return;
    }
    try {
      while (!cancelled && session.hasArrival() && delivered < requested.get()) {
        if (poller.budget().isSpent()) {
          poller.raise(this);
          return;
        }
        delivered++;
        actual.onNext(new Message(session.take()));
        poller.budget().spend(1);
      }
    } catch (Throwable thrown) {
      end(actual, thrown);
      return;
    }
    if (cancelled) {
      subscriber = null;
    } else if (closed && !session.hasArrival()) {
      end(actual, failure == null ? null : Failures.from(failure));
    }
  }

  private void end(CoreSubscriber<? super RawMessage> actual, @Nullable Throwable why) {
    subscriber = null;
    try {
      if (why == null) {
        actual.onComplete();
      } else {
        actual.onError(why);
      }
    } catch (Throwable thrown) {
      Poller.report(thrown);
    }
  }
}
