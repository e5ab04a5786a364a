package io.sluice.internal.flow;

import static java.util.Objects.requireNonNull;

import io.netty.util.ReferenceCounted;
import io.sluice.Codec;
import io.sluice.internal.Failures;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Outbox;
import io.sluice.transport.stream.Stream;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Subscribes to a user's source and feeds a stream with it. Subclasses say what its end means. */
public abstract class Sender<T> extends Outbox<T> implements CoreSubscriber<T> {
  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<Sender, @Nullable Subscription> UPSTREAM =
      AtomicReferenceFieldUpdater.newUpdater(Sender.class, Subscription.class, "upstream");

  protected final Stream stream;
  private final Poller poller;
  private final Codec<T> codec;
  private final Context context;
  private volatile @Nullable Subscription upstream;
  private volatile @Nullable Throwable sourceFailure;
  private volatile boolean sourceEnded;

  /** Poller only. */
  protected Sender(Poller poller, Stream stream, Codec<T> codec, Context context) {
    super(poller);
    this.poller = poller;
    this.stream = stream;
    this.codec = codec;
    this.context = context;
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
      abandon(thrown);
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

  private void abandon(Throwable thrown) {
    stop();
    onSourceFailed(thrown);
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
      start(stream);
    } else {
      poller.execute(() -> start(stream));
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
    try {
      requireNonNull(upstream).request(count);
    } catch (Throwable thrown) {
      abandon(thrown);
    }
  }

  @Override
  public final int encode(T message, MemorySegment target, long offset, int room) {
    return encode(message, codec, target, offset, room);
  }

  /** Encodes, and blames the codec for whatever it throws. */
  public static <T> int encode(
      T message, Codec<T> codec, MemorySegment target, long offset, int room) {
    try {
      return codec.encode(message, target, offset, room);
    } catch (Throwable thrown) {
      throw Failures.codecFailed("encode", thrown);
    }
  }

  @Override
  protected final void discard(T message) {
    discard(message, codec, context);
  }

  /** Gives a message that will never be sent to Reactor's discard hook, and then to its codec. */
  public static <T> void discard(T message, Codec<T> codec, Context context) {
    try {
      if (!isReleasedByHook(message, context)) {
        codec.discard(message);
      }
    } catch (Throwable thrown) {
      Poller.report(thrown);
    }
  }

  private static boolean isReleasedByHook(Object message, Context context) {
    if (!(message instanceof ReferenceCounted counted) || counted.refCnt() == 0) {
      Operators.onDiscard(message, context);
      return false;
    }
    // Held meanwhile: a pool may lend a released buffer to someone else at once.
    int references = counted.retain().refCnt();
    Operators.onDiscard(message, context);
    boolean released = counted.refCnt() < references;
    counted.release();
    return released;
  }

  @Override
  protected final void onDrained() {
    Throwable failure = sourceFailure;
    if (failure == null) {
      onSourceCompleted();
    } else {
      onSourceFailed(failure);
    }
  }

  @Override
  protected final void onWriteFailed(TransportException failure) {
    abandon(failure);
  }

  /** A failure of {@link #onSourceFailed}, as this end's user should see it. */
  protected static Throwable forUser(Throwable failure) {
    return failure instanceof TransportException ? Failures.from(failure) : failure;
  }
}
