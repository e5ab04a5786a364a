package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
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
  final TopicBuffer<T> buffer;
  private final @Nullable Gate gate;
  private final Cursors cursors = new Cursors();
  private final AtomicInteger subscribers = new AtomicInteger();
  private final LongAdder dropped = new LongAdder();
  final Publishers publishers = new Publishers(cursors::wakeAll);

  public DefaultTopic(Codec<T> codec, Policy policy, int backlog) {
    if (backlog < 1 || backlog > MAX_BACKLOG) {
      throw new IllegalArgumentException(
          "A topic's backlog is %d, but must be from 1 to %d.".formatted(backlog, MAX_BACKLOG));
    }
    this.codec = requireNonNull(codec, "codec");
    this.policy = policy;
    // A holding topic fills its backlog with what is yet to be sent. It keeps as much again of what
    // has been, for a subscriber that lost it with its connection.
    buffer = new TopicBuffer<>(codec, policy == Policy.HOLD ? 2 * backlog : backlog);
    gate = policy == Policy.HOLD ? new Gate(backlog) : null;
  }

  // The publisher's side.

  @Override
  public Mono<Void> publish(Publisher<? extends T> source) {
    return feed(source, false);
  }

  @Override
  public Mono<Void> publishAndEnd(Publisher<? extends T> source) {
    return feed(source, true);
  }

  private Mono<Void> feed(Publisher<? extends T> source, boolean endsTopic) {
    Flux<T> messages = Flux.from(requireNonNull(source, "source"));
    Mono<Void> feeding =
        Mono.create(
            result -> {
              Feed<T> feed = new Feed<>(this, result, endsTopic);
              publishers.claim(feed);
              feed.start(messages);
            });
    // A feed that was just cancelled may still be publishing its last message on another thread.
    return Mono.defer(
        () -> {
          Feed<?> last = publishers.feed();
          return last == null ? feeding : last.onReleasedIfEnded().then(feeding);
        });
  }

  @Override
  public boolean tryPublish(T message) {
    requireNonNull(message, "message");
    publishers.enter();
    try {
      return append(message, limit());
    } finally {
      publishers.exit();
    }
  }

  /** The sequence number that the publisher must stop before. */
  long limit() {
    if (gate == null) {
      return Long.MAX_VALUE;
    }
    return subscribers.get() == 0 ? 0 : gate.limit();
  }

  /** Room is taken first, since a message that has been encoded is no longer the caller's. */
  boolean append(T message, long limit) {
    if (gate != null && !gate.admit(limit)) {
      return false;
    }
    try {
      buffer.append(message);
    } catch (SluiceException notEncoded) {
      if (gate != null) {
        gate.withdraw();
      }
      throw notEncoded;
    }
    cursors.wakeAll();
    return true;
  }

  void resumePublisher() {
    Feed<?> feed = publishers.feed();
    if (feed != null) {
      feed.resume();
    }
  }

  @Override
  public void complete() {
    publishers.end(Signal.complete());
  }

  @Override
  public void fail(Throwable cause) {
    publishers.end(Signal.error(requireNonNull(cause, "cause")));
  }

  // The subscribers' side.

  @Override
  public Flux<Delivery<T>> deliveries() {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Delivery<T>> subscriber) {
        new Cursor<>(DefaultTopic.this, subscriber).start();
      }
    };
  }

  /** Whether the position continues a subscription to some other topic, or to an earlier life. */
  boolean isForeign(TopicPosition position) {
    return position.resumes() && position.epoch() != buffer.epoch();
  }

  /**
   * The first message owed to a subscriber that asks for {@code position}.
   *
   * @throws IllegalArgumentException if no delivery can have had that position
   */
  long firstOwed(TopicPosition position) {
    long head = gate == null ? buffer.published() : gate.unsent();
    long latest = Math.clamp(buffer.published() - 1, 0, head);
    if (!position.resumes()) {
      return position.equals(TopicPosition.LATEST) ? latest : head;
    }
    if (isForeign(position)) {
      // A topic that has just restarted can give its whole life. Part of one would only be stale.
      return buffer.hasOverwritten(0) ? latest : 0;
    }
    if (position.next() > head) {
      throw new IllegalArgumentException(
          "The position %s is in the topic's future, since it has reached only message %d. Use a position as a delivery gave it."
              .formatted(position, head));
    }
    return position.next();
  }

  /** Returns the first message, from {@code owed} on, for which the publisher will wait. */
  long join(Cursor<T> cursor, long owed) {
    cursors.add(cursor.entry);
    long held = gate == null ? owed : gate.join(owed);
    // Counted last, so that one that is counted gets the very next message.
    subscribers.incrementAndGet();
    return held;
  }

  void onDropped(long count) {
    dropped.add(count);
  }

  /** A subscriber has had this message. Returns whether that may have made room. */
  boolean pass(long sequence) {
    return gate != null && gate.pass(sequence);
  }

  void leave(Cursor<T> cursor, long position) {
    cursors.remove(cursor.entry);
    subscribers.decrementAndGet();
    if (gate != null && gate.leave(position)) {
      resumePublisher();
    }
  }

  @Override
  public int subscribers() {
    return subscribers.get();
  }

  @Override
  public long dropped() {
    return dropped.sum();
  }

  @Override
  public long lag() {
    return Math.max(0, buffer.published() - cursors.slowest());
  }
}
