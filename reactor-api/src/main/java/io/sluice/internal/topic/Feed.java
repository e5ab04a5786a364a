package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.SluiceException;
import io.sluice.internal.flow.CodecEncoder;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Publishes one source on a topic, asking it for no more than the topic has room for. */
final class Feed<T> implements CoreSubscriber<T> {
  private final DefaultTopic<T> topic;
  private final MonoSink<Void> result;
  private final Disposable.Swap cancellation = Disposables.swap();
  private final AtomicBoolean stopped = new AtomicBoolean();
  // The feed itself, and a message on its way in: the topic is free once both have let go.
  private final AtomicInteger holders = new AtomicInteger(1);
  // Starts taken, so that nothing is requested before there is a subscription.
  private final AtomicInteger wakeUps = new AtomicInteger(1);
  private Subscription source = Operators.emptySubscription();
  private boolean subscribed;
  private volatile @Nullable Runnable outcome;
  private volatile long requestedUpTo;

  Feed(DefaultTopic<T> topic, MonoSink<Void> result) {
    this.topic = topic;
    this.result = result;
  }

  @Override
  public Context currentContext() {
    return Context.of(result.contextView());
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    if (subscribed) {
      subscription.cancel();
      return;
    }
    subscribed = true;
    source = requireNonNull(subscription);
    cancellation.update(subscription::cancel);
    requestedUpTo = topic.ring.published();
    requestRoom();
  }

  /** Looking for room visits every subscriber, so it waits until the last room is used up. */
  void resume() {
    if (requestedUpTo <= topic.ring.published() && wakeUps.getAndIncrement() == 0) {
      requestRoom();
    }
  }

  private void requestRoom() {
    int seen = 1;
    do {
      long limit = topic.limit();
      long room = limit - requestedUpTo;
      if (room > 0 && !stopped.get()) {
        requestedUpTo = limit;
        source.request(limit == Long.MAX_VALUE ? limit : room);
      }
      seen = wakeUps.addAndGet(-seen);
    } while (seen != 0);
  }

  @Override
  public void onNext(T message) {
    requireNonNull(message);
    if (holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      new CodecEncoder<>(topic.codec).discard(message, currentContext());
      return;
    }
    try {
      topic.append(message);
    } catch (SluiceException e) {
      stop(e);
    } finally {
      letGo();
    }
    resume();
  }

  @Override
  public void onError(Throwable failure) {
    requireNonNull(failure);
    end(() -> result.error(failure));
  }

  @Override
  public void onComplete() {
    end(result::success);
  }

  /** Cancels the source, and fails the result unless that was itself cancelled. */
  void stop(@Nullable Throwable why) {
    end(why == null ? () -> {} : () -> result.error(why));
    cancellation.dispose();
  }

  private void end(Runnable how) {
    if (!stopped.getAndSet(true)) {
      outcome = how;
      letGo();
    }
  }

  private void letGo() {
    if (holders.decrementAndGet() == 0) {
      topic.release();
      requireNonNull(outcome).run();
    }
  }
}
