package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.Topic;
import io.sluice.internal.Failures;
import java.util.concurrent.atomic.AtomicInteger;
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
  final TopicBuffer<T> buffer;
  private final @Nullable Gate gate;
  private final Cursors cursors = new Cursors();
  private final AtomicInteger subscribers = new AtomicInteger();

  /** How the topic is to end, once a message that is on its way in has arrived. */
  private final AtomicReference<@Nullable Signal<?>> lastSignal = new AtomicReference<>();

  // A feed; this topic itself during tryPublish; or for ever its last signal.
  private final AtomicReference<@Nullable Object> publisher = new AtomicReference<>();

  public DefaultTopic(Codec<T> codec, Policy policy, int backlog) {
    if (backlog < 1 || backlog > MAX_BACKLOG) {
      throw new IllegalArgumentException(
          "A topic's backlog is %d, but must be from 1 to %d.".formatted(backlog, MAX_BACKLOG));
    }
    this.codec = requireNonNull(codec, "codec");
    this.policy = policy;
    buffer = new TopicBuffer<>(codec, backlog);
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
              claim(feed);
              feed.start(messages);
            });
    // A feed that was just cancelled may still be publishing its last message on another thread.
    return Mono.defer(
        () ->
            publisher.get() instanceof Feed<?> last
                ? last.onReleasedIfEnded().then(feeding)
                : feeding);
  }

  @Override
  public boolean tryPublish(T message) {
    requireNonNull(message, "message");
    claim(this);
    try {
      boolean hasRoom = buffer.published() < limit();
      if (hasRoom) {
        append(message);
      }
      return hasRoom;
    } finally {
      release();
    }
  }

  private void claim(Object claimant) {
    boolean claimed = publisher.compareAndSet(null, claimant);
    if (lastSignal.get() != null) {
      if (claimed) {
        release();
      }
      throw hasEnded();
    }
    if (!claimed) {
      throw Failures.of(
          ErrorCode.INVALID_USE,
          "A topic takes one publisher at a time, and has one. Merge the sources.");
    }
  }

  void release() {
    publisher.set(null);
    endIfFree();
  }

  private static SluiceException hasEnded() {
    return Failures.of(ErrorCode.CLOSED, "The topic has ended. Create another.");
  }

  /** The sequence number that the publisher must stop before. */
  long limit() {
    if (gate == null) {
      return Long.MAX_VALUE;
    }
    return subscribers.get() == 0 ? 0 : gate.limit();
  }

  void append(T message) {
    buffer.append(message);
    cursors.wakeAll();
  }

  void resumePublisher() {
    if (publisher.get() instanceof Feed<?> feed) {
      feed.resume();
    }
  }

  // The end.

  @Override
  public void complete() {
    end(Signal.complete());
  }

  @Override
  public void fail(Throwable cause) {
    end(Signal.error(requireNonNull(cause, "cause")));
  }

  void end(Signal<?> how) {
    if (lastSignal.compareAndSet(null, how)) {
      if (publisher.get() instanceof Feed<?> feed) {
        feed.stop(hasEnded());
      }
      endIfFree();
    }
  }

  private void endIfFree() {
    Signal<?> how = lastSignal.get();
    if (how != null && publisher.compareAndSet(null, how)) {
      cursors.wakeAll();
    }
  }

  /** How the topic has ended, if it has. No message is published after that. */
  @Nullable Signal<?> ending() {
    Signal<?> how = lastSignal.get();
    return how != null && how.equals(publisher.get()) ? how : null;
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

  /** Returns the first message that the subscriber is owed. */
  long join(Cursor<T> cursor) {
    cursors.add(cursor.entry);
    long position = gate == null ? buffer.published() : gate.join();
    // Counted last, so that one that is counted gets the very next message.
    subscribers.incrementAndGet();
    return position;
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
}
