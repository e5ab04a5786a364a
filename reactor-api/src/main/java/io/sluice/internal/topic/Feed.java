package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.internal.Outcome;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.transport.poller.Poller;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Signal;
import reactor.util.context.Context;

/** Publishes one source on a topic, asking it for no more than the topic has room for. */
final class Feed<T> extends DrainLoop implements CoreSubscriber<T> {
  private final DefaultTopic<T> topic;
  private final MonoSink<Void> result;
  private final boolean endsTopic;
  private final Disposable.Swap cancellation = Disposables.swap();
  private final AtomicBoolean stopped = new AtomicBoolean();
  // The feed itself, and a message on its way in: the topic is free once both have let go.
  private final AtomicInteger holders = new AtomicInteger(1);
  private final Outcome released = new Outcome();
  private Subscription source = Operators.emptySubscription();
  private boolean subscribed;
  private volatile @Nullable Runnable outcome;
  private volatile long requestedUpTo;

  Feed(DefaultTopic<T> topic, MonoSink<Void> result, boolean endsTopic) {
    this.topic = topic;
    this.result = result;
    this.endsTopic = endsTopic;
  }

  /** Call once this is the topic's publisher. */
  void start(Publisher<? extends T> publisher) {
    requestedUpTo = topic.buffer.published();
    result.onCancel(this::cancel);
    try {
      publisher.subscribe(this);
    } catch (Throwable thrown) {
      onThrown(thrown);
    }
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
    drain();
  }

  /** The source of a topic that never holds it may be one that cannot wait. */
  @Override
  boolean isUrgent() {
    return topic.policy != DefaultTopic.Policy.HOLD;
  }

  @Override
  boolean isReady() {
    return !owes() && !stopped.get() && topic.limit() > requestedUpTo;
  }

  private boolean owes() {
    return requestedUpTo > topic.buffer.published();
  }

  /**
   * Nothing can stop a source in mid-request, so a poller asks one that answers at once for one
   * message at a time.
   */
  @Override
  void step(boolean onPoller) {
    long limit = topic.limit();
    if (onPoller) {
      requestUpTo(Math.min(limit, requestedUpTo + 1));
    }
    if (!onPoller || owes()) {
      requestUpTo(limit);
    }
  }

  private void requestUpTo(long limit) {
    long count = limit == Long.MAX_VALUE ? limit : limit - requestedUpTo;
    if (count > 0 && !stopped.get()) {
      requestedUpTo = limit;
      source.request(count);
    }
  }

  /** Asks for more, if the source has used up its room and there is new room. */
  void resume() {
    if (!owes()) {
      wake();
    }
  }

  @Override
  public void onNext(T message) {
    requireNonNull(message);
    if (holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      discard(message);
      return;
    }
    try {
      append(message);
    } catch (SluiceException e) {
      stop(e);
    } finally {
      letGo();
    }
    resume();
  }

  private void append(T message) {
    if (topic.policy == DefaultTopic.Policy.HOLD && !owes()) {
      discard(message);
      throw Failures.of(
          ErrorCode.INVALID_USE,
          "The source emitted more than the topic requested. Give it a backpressure policy, such as onBackpressureBuffer.");
    }
    topic.append(message, Long.MAX_VALUE);
  }

  private void discard(T message) {
    new CodecEncoder<>(topic.codec).discard(message, currentContext());
  }

  @Override
  public void onError(Throwable failure) {
    end(Signal.error(requireNonNull(failure)), () -> result.error(failure));
  }

  @Override
  public void onComplete() {
    end(Signal.complete(), result::success);
  }

  @Override
  void onThrown(Throwable thrown) {
    if (stopped.get()) {
      Poller.report(thrown);
    } else {
      stop(thrown);
    }
  }

  private void cancel() {
    end(Signal.error(Failures.feedCancelled()), () -> {});
    cancelSource();
  }

  /** Cancels the source, and fails the result. */
  void stop(Throwable why) {
    if (end(Signal.error(why), () -> result.error(why))) {
      cancelSource();
    }
  }

  private void cancelSource() {
    runContained(cancellation::dispose);
  }

  /** Returns false if it had ended already. */
  private boolean end(Signal<?> how, Runnable tellResult) {
    if (stopped.getAndSet(true)) {
      return false;
    }
    outcome = tellResult;
    if (endsTopic) {
      topic.publishers.end(how);
    }
    letGo();
    return true;
  }

  private void letGo() {
    if (holders.decrementAndGet() == 0) {
      topic.publishers.release(this);
      runContained(requireNonNull(outcome));
      released.complete();
    }
  }

  /** Completes when a feed that has ended has let go of the topic, and at once for a live one. */
  Mono<Void> onReleasedIfEnded() {
    return stopped.get() ? released.asMono() : Mono.empty();
  }

  /** The thread may be that of a subscriber who has just made room. */
  private static void runContained(Runnable userCode) {
    try {
      userCode.run();
    } catch (Throwable thrown) {
      Poller.report(thrown);
    }
  }
}
