package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.Topic;
import io.sluice.internal.Failures;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;

/** A {@link Topic}. It has no thread, and takes a lock only when a subscriber comes or goes. */
public final class DefaultTopic<T> implements Topic<T> {
  private static final int MAX_BACKLOG = 1 << 20;

  /** What happens when a subscriber is a whole backlog behind. */
  public enum Policy {
    HOLD,
    DROP,
    DISCONNECT
  }

  final Codec<T> codec;
  final Policy policy;
  final TopicBuffer<T> ring;
  // A feed, or this topic itself during tryPublish.
  private final AtomicReference<@Nullable Object> publisher = new AtomicReference<>();
  private final AtomicReference<@Nullable Signal<?>> ending = new AtomicReference<>();

  @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
  private volatile Cursor<?>[] cursors = new Cursor<?>[0];

  public DefaultTopic(Codec<T> codec, Policy policy, int backlog) {
    if (backlog < 1 || backlog > MAX_BACKLOG) {
      throw new IllegalArgumentException(
          "A topic's backlog is %d, but must be from 1 to %d.".formatted(backlog, MAX_BACKLOG));
    }
    this.codec = requireNonNull(codec, "codec");
    this.policy = policy;
    ring = new TopicBuffer<>(codec, backlog);
  }

  @Override
  public Mono<Void> publish(Publisher<? extends T> source) {
    requireNonNull(source, "source");
    return Mono.create(
        result -> {
          Feed<T> feed = new Feed<>(this, result);
          claim(feed);
          result.onCancel(() -> feed.stop(null));
          Flux.<T>from(source).subscribe(feed);
        });
  }

  @Override
  public boolean tryPublish(T message) {
    requireNonNull(message, "message");
    claim(this);
    try {
      boolean hasRoom = ring.published() < limit();
      if (hasRoom) {
        append(message);
      }
      return hasRoom;
    } finally {
      release();
    }
  }

  private void claim(Object claimant) {
    if (!publisher.compareAndSet(null, claimant)) {
      throw Failures.of(
          ErrorCode.INVALID_USE,
          "A topic takes one publisher at a time, and has one. Merge the sources.");
    }
    if (ending() != null) {
      release();
      throw hasEnded();
    }
  }

  void release() {
    publisher.set(null);
  }

  private static SluiceException hasEnded() {
    return Failures.of(ErrorCode.CLOSED, "The topic has ended. Create another.");
  }

  /** The sequence number that the publisher must stop before. */
  long limit() {
    if (policy != Policy.HOLD) {
      return Long.MAX_VALUE;
    }
    // Read before the cursors, since one that is not listed yet starts here or later.
    long slowest = ring.published();
    boolean heard = false;
    for (Cursor<?> cursor : cursors) {
      heard |= cursor.isStarted();
      slowest = Math.min(slowest, cursor.next());
    }
    return heard ? slowest + ring.capacity : 0;
  }

  void append(T message) {
    ring.append(message);
    wakeCursors();
  }

  private void wakeCursors() {
    for (Cursor<?> cursor : cursors) {
      cursor.wake();
    }
  }

  void resumePublisher() {
    if (publisher.get() instanceof Feed<?> feed) {
      feed.resume();
    }
  }

  @Override
  public void complete() {
    end(Signal.complete());
  }

  @Override
  public void fail(Throwable cause) {
    end(Signal.error(requireNonNull(cause, "cause")));
  }

  private void end(Signal<?> how) {
    if (ending.compareAndSet(null, how)) {
      if (publisher.get() instanceof Feed<?> feed) {
        feed.stop(hasEnded());
      }
      wakeCursors();
    }
  }

  @Nullable Signal<?> ending() {
    return ending.get();
  }

  @Override
  public Flux<Delivery<T>> deliveries() {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Delivery<T>> subscriber) {
        Cursor<T> cursor = new Cursor<>(DefaultTopic.this, subscriber);
        add(cursor);
        cursor.start();
      }
    };
  }

  private synchronized void add(Cursor<T> cursor) {
    Cursor<?>[] more = Arrays.copyOf(cursors, cursors.length + 1);
    more[more.length - 1] = cursor;
    cursors = more;
  }

  void remove(Cursor<T> cursor) {
    synchronized (this) {
      cursors = Arrays.stream(cursors).filter(other -> other != cursor).toArray(Cursor<?>[]::new);
    }
    resumePublisher();
  }

  @Override
  public int subscribers() {
    return (int) Arrays.stream(cursors).filter(Cursor::isStarted).count();
  }
}
