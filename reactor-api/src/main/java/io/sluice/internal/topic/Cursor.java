package io.sluice.internal.topic;

import io.sluice.Topic;
import io.sluice.internal.Failures;
import io.sluice.internal.flow.Sender;
import io.sluice.transport.poller.Poller;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Signal;

/** One subscriber's place in a topic. Whichever thread brings a message or demand moves it on. */
final class Cursor<T> extends DrainLoop implements Subscription {
  final Cursors.Entry entry = new Cursors.Entry(this);
  private final DefaultTopic<T> topic;
  private final TopicBuffer<T> buffer;
  private final CoreSubscriber<? super Topic.Delivery<T>> subscriber;
  private final @Nullable Sender<?> sender;
  private final AtomicLong requested = new AtomicLong();
  private volatile boolean cancelled;

  /** The first message that was published after its connection began to shut down. */
  private volatile long cutOff = Long.MAX_VALUE;

  /** The first message that the subscriber has neither had nor lost. */
  private volatile long next = Long.MAX_VALUE;

  /** Where a holding topic counts it. That is ahead of {@link #next} while it catches up. */
  private long held;

  /** What it has lost since its last delivery. */
  private long missed;

  private Disposable shutdownWatch = Disposables.disposed();
  private long delivered;
  private boolean left;

  Cursor(DefaultTopic<T> topic, CoreSubscriber<? super Topic.Delivery<T>> subscriber) {
    this.topic = topic;
    this.subscriber = subscriber;
    buffer = topic.buffer;
    sender = Sender.behind(subscriber);
  }

  void start() {
    try {
      join(sender == null ? null : StartRequest.take(sender, topic));
    } catch (IllegalArgumentException badPosition) {
      Operators.error(subscriber, Failures.badPosition(String.valueOf(badPosition.getMessage())));
      return;
    }
    if (sender != null) {
      shutdownWatch = sender.onShutdown(this::onShutdown);
    }
    try {
      subscriber.onSubscribe(this);
    } catch (Throwable thrown) {
      onThrown(thrown);
    }
    drain();
    topic.resumePublisher();
  }

  @SuppressWarnings("unchecked") // Only a sender of deliveries has a position.
  private void join(@Nullable TopicPosition asked) {
    TopicPosition from = asked == null ? TopicPosition.NEXT : asked;
    long owed = topic.firstOwed(from);
    held = topic.join(this, owed);
    // Others may have had more meanwhile, which a newcomer is then not owed.
    next = from.equals(TopicPosition.NEXT) ? held : owed;
    missed = topic.isForeign(from) ? Topic.Delivery.UNKNOWN : 0;
    if (asked != null && sender != null) {
      ((Sender<Topic.Delivery<T>>) sender).sendFirst(new StartNotice<>(buffer.epoch(), next));
    }
  }

  long position() {
    return next;
  }

  @Override
  public void request(long count) {
    if (Operators.validate(count)) {
      requested.accumulateAndGet(count, Operators::addCap);
      wake();
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    wake();
  }

  private void onShutdown() {
    cutOff = buffer.published();
    wake();
  }

  /** A message that has been requested must not wait, or the topic's policy could cost it. */
  @Override
  boolean isUrgent() {
    return true;
  }

  @Override
  boolean isReady() {
    return !left
        && (cancelled
            || ending() != null
            || next >= cutOff
            || canDeliver()
            || buffer.hasOverwritten(next));
  }

  private boolean canDeliver() {
    return next < buffer.published() && delivered < requested.get();
  }

  /** How the subscription ends, once nothing more is to come before that. */
  private @Nullable Signal<?> ending() {
    // Read first, so that no message can come between the last one and the end.
    Signal<?> ofTopic = topic.publishers.ending();
    return next == buffer.published() ? ofTopic : null;
  }

  @Override
  void step(boolean onPoller) {
    Signal<?> ending = ending();
    if (cancelled) {
      leave();
    } else if (ending != null) {
      end(ending);
    } else if (sender != null && next >= cutOff) {
      sender.failOnCompletion(Failures.subscribeElsewhere());
      end(Signal.complete());
    } else {
      advance();
    }
  }

  /** Losses are counted as they happen, so that those of a subscriber that has stalled show too. */
  private void advance() {
    Encoded<T> message = buffer.oldest(next);
    long lost = message.sequence() - next;
    if (lost > 0) {
      topic.onDropped(lost);
      if (topic.policy == DefaultTopic.Policy.DISCONNECT) {
        end(Signal.error(Failures.slowSubscriber(buffer.capacity, lost)));
        return;
      }
      missed = Operators.addCap(missed, lost);
      next = message.sequence();
    }
    if (delivered < requested.get()) {
      deliver(message.afterMissing(missed));
    }
  }

  private void deliver(Encoded<T> message) {
    delivered++;
    missed = 0;
    next = message.sequence() + 1;
    boolean madeRoom = message.sequence() == held && topic.pass(held++);
    try {
      subscriber.onNext(message);
    } finally {
      if (madeRoom) {
        topic.resumePublisher();
      }
    }
  }

  @Override
  void onThrown(Throwable thrown) {
    if (left) {
      Poller.report(thrown);
    } else {
      end(Signal.error(thrown));
    }
  }

  private void end(Signal<?> how) {
    leave();
    Throwable failure = how.getThrowable();
    try {
      if (failure == null) {
        subscriber.onComplete();
      } else {
        subscriber.onError(failure);
      }
    } catch (Throwable thrown) {
      Poller.report(thrown);
    }
  }

  private void leave() {
    left = true;
    shutdownWatch.dispose();
    topic.leave(this, held);
  }
}
