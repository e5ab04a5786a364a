package io.sluice.internal.topic;

import io.sluice.Topic;
import io.sluice.internal.Failures;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Signal;

/** One subscriber's place in a topic. Whichever thread brings a message or demand moves it on. */
final class Cursor<T> implements Subscription {
  private final DefaultTopic<T> topic;
  private final TopicBuffer<T> ring;
  private final CoreSubscriber<? super Topic.Delivery<T>> subscriber;
  private final AtomicLong requested = new AtomicLong();
  // Starts taken, so that nothing is signalled before onSubscribe has returned.
  private final AtomicInteger wakeUps = new AtomicInteger(1);
  private volatile long next;
  private volatile boolean started;
  private volatile boolean left;
  private long delivered;

  Cursor(DefaultTopic<T> topic, CoreSubscriber<? super Topic.Delivery<T>> subscriber) {
    this.topic = topic;
    this.subscriber = subscriber;
    ring = topic.ring;
    next = ring.published();
  }

  /** Call once the topic lists this cursor: only from then on is the publisher held for it. */
  void start() {
    next = ring.published();
    started = true;
    subscriber.onSubscribe(this);
    drain();
  }

  /** Whether it gets, or is told that it missed, every message from now on. */
  boolean isStarted() {
    return started;
  }

  /** The sequence number of the first message that the subscriber has not had. */
  long next() {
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
    left = true;
    topic.remove(this);
  }

  void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      drain();
    }
  }

  private void drain() {
    int seen = 1;
    do {
      deliver();
      seen = wakeUps.addAndGet(-seen);
    } while (seen != 0);
    topic.resumePublisher();
  }

  private void deliver() {
    while (!left) {
      // Read first, so that no message can come between the last one and the end.
      Signal<?> ending = topic.ending();
      long position = next;
      if (position == ring.published()) {
        if (ending != null) {
          end(ending);
        }
        return;
      }
      Encoded<T> message = ring.oldest(position);
      long missed = message.sequence() - position;
      if (missed > 0 && topic.policy == DefaultTopic.Policy.DISCONNECT) {
        end(Signal.error(Failures.slowSubscriber(ring.capacity)));
      } else if (delivered == requested.get() || message.sequence() == ring.published()) {
        // The second is a message still being appended, whose publisher will wake this cursor.
        return;
      } else {
        delivered++;
        next = message.sequence() + 1;
        emit(message.afterMissing(missed));
      }
    }
  }

  private void emit(Encoded<T> message) {
    try {
      subscriber.onNext(message);
    } catch (RuntimeException e) {
      end(Signal.error(e));
    }
  }

  private void end(Signal<?> how) {
    cancel();
    Throwable failure = how.getThrowable();
    if (failure == null) {
      subscriber.onComplete();
    } else {
      subscriber.onError(failure);
    }
  }
}
