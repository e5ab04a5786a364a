package io.sluice.internal.flow;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.internal.Failures;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Outbox;
import io.sluice.transport.stream.Stream;
import io.sluice.transport.stream.UserCode;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Scannable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Subscribes to a user's source and feeds a stream with it. Subclasses say what its end means. */
public abstract class Sender<T> extends Outbox<T> implements CoreSubscriber<T>, Scannable {
  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<Sender, @Nullable Subscription> UPSTREAM =
      AtomicReferenceFieldUpdater.newUpdater(Sender.class, Subscription.class, "upstream");

  private final Poller poller;
  private final CodecEncoder<T> encoder;
  private final Context context;
  private final Mono<Void> draining;
  private volatile @Nullable Subscription upstream;
  private volatile @Nullable Throwable sourceFailure;
  private volatile @Nullable Throwable cutShort;
  private volatile boolean sourceEnded;

  /**
   * {@code draining} completes when this end of the connection begins to shut down. Poller only.
   */
  protected Sender(
      Poller poller, Stream stream, CodecEncoder<T> encoder, Context context, Mono<Void> draining) {
    super(poller, stream, encoder);
    this.poller = poller;

    this.encoder = encoder;
    this.context = context;
    this.draining = draining;
  }

  /**
   * The sender that {@code subscriber} leads to, if it leads to one alone. An operator such as
   * {@code share} has no one downstream, and so ends the search.
   */
  public static @Nullable Sender<?> behind(CoreSubscriber<?> subscriber) {
    Scannable stage = Scannable.from(subscriber);
    while (stage != null && stage.isScanAvailable() && !(stage instanceof Sender)) {
      stage = stage.scan(Scannable.Attr.ACTUAL);
    }
    return stage instanceof Sender<?> sender ? sender : null;
  }

  public final Codec<T> codec() {
    return encoder.codec();
  }

  /** Its stage is the last. */
  @Override
  @SuppressWarnings("rawtypes")
  public final @Nullable Object scanUnsafe(Attr key) {
    return null;
  }

  /**
   * Runs {@code action} on the poller once the connection is shutting down, for a source that has
   * no end of its own and would use up the grace period. Any thread.
   */
  public final Disposable onShutdown(Runnable action) {
    return draining.subscribe(null, null, () -> poller.execute(action));
  }

  /**
   * Takes the source's coming completion for this failure. An error from the source itself would
   * overtake the messages that its operators hold. Any thread.
   */
  public final void failOnCompletion(Throwable failure) {
    cutShort = failure;
  }

  /**
   * Sends a message of Sluice's own ahead of the source's, unless one of those is already on its
   * way. Any thread.
   */
  public final void sendFirst(T message) {
    if (poller.isCurrent()) {
      prepend(message);
    } else {
      poller.execute(() -> prepend(message));
    }
  }

  /** The source completed, and all of it is written. */
  protected abstract void onSourceCompleted();

  /**
   * The source failed after what was written, or a message could not be written, which is a {@link
   * TransportException}.
   */
  protected abstract void onSourceFailed(Throwable failure);

  /** Becomes the stream's source, and subscribes. Poller only. */
  public final void sendAll(Publisher<? extends T> source) {
    stream.setSource(this);
    try {
      source.subscribe(this);
    } catch (Throwable thrown) {
      UserCode.contain(this, thrown);
    }
  }

  /** Cancels the source and discards what it had emitted. Poller only. */
  public final void stop() {
    if (!sourceEnded) {
      try {
        Operators.terminate(UPSTREAM, this);
      } catch (Throwable thrown) {
        Poller.report(thrown);
      }
    }
    close();
  }

  @Override
  public final void onThrown(Throwable thrown) {
    if (isClosed()) {
      Poller.report(thrown);
    } else {
      onWriteFailed(thrown);
    }
  }

  @Override
  public final Context currentContext() {
    return context;
  }

  @Override
  public final void onSubscribe(Subscription subscription) {
    if (!UPSTREAM.compareAndSet(this, null, requireNonNull(subscription))) {
      subscription.cancel();
    } else if (poller.isCurrent()) {
      start();
    } else {
      poller.execute(this::start);
    }
  }

  @Override
  public final void onNext(T message) {
    offer(requireNonNull(message));
  }

  @Override
  public final void onError(Throwable failure) {
    sourceFailure = requireNonNull(failure);
    onComplete();
  }

  @Override
  public final void onComplete() {
    sourceEnded = true;
    finish();
  }

  @Override
  protected final void request(int count) {
    requireNonNull(upstream).request(count);
  }

  @Override
  protected final void discard(T message) {
    encoder.discard(message, context);
  }

  @Override
  protected final void onDrained() {
    Throwable failure = sourceFailure != null ? sourceFailure : cutShort;
    if (failure == null) {
      onSourceCompleted();
    } else {
      onSourceFailed(failure);
    }
  }

  @Override
  protected final void onWriteFailed(Throwable failure) {
    stop();
    onSourceFailed(failure);
  }

  /** A failure of {@link #onSourceFailed}, as this end's user should see it. */
  protected static Throwable forUser(Throwable failure) {
    return failure instanceof TransportException ? Failures.from(failure) : failure;
  }
}
