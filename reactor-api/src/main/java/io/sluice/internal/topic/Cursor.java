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

  /** The first message that the subscriber has not had. */
  private long next;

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
    next = topic.join(this);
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
    return !left && (cancelled || ending() != null || next >= cutOff || canDeliver());
  }

  private boolean canDeliver() {
    return next < buffer.published() && delivered < requested.get();
  }

  /** How the subscription ends, once nothing more is to come before that. */
  private @Nullable Signal<?> ending() {
    // Read first, so that no message can come between the last one and the end.
    Signal<?> ofTopic = topic.ending();
    long behind = buffer.published() - next;
    if (behind > buffer.capacity && topic.policy == DefaultTopic.Policy.DISCONNECT) {
      return tooSlow();
    }
    return behind == 0 ? ofTopic : null;
  }

  private Signal<?> tooSlow() {
    return Signal.error(Failures.slowSubscriber(buffer.capacity));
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
      deliver();
    }
  }

  private void deliver() {
    Encoded<T> message = buffer.oldest(next);
    long missed = message.sequence() - next;
    if (missed > 0 && topic.policy == DefaultTopic.Policy.DISCONNECT) {
      end(tooSlow());
      return;
    }
    delivered++;
    next = message.sequence() + 1;
    boolean madeRoom = topic.pass(message.sequence());
    try {
      subscriber.onNext(message.afterMissing(missed));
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
    topic.leave(this, next);
  }
}
