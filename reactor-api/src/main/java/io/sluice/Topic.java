package io.sluice;

import io.sluice.internal.topic.DefaultTopic;
import io.sluice.internal.topic.DefaultTopic.Policy;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One publisher and many remote subscribers. Each message is encoded once, and its bytes are copied
 * to each of them. A handler of a {@linkplain Route#topic topic route} returns {@link #deliveries}.
 *
 * <p>A topic keeps its last {@code backlog} messages, from 1 to 2<sup>20</sup>, for subscribers
 * that have not requested them yet. The method that creates it says what happens to one that falls
 * further behind.
 */
public interface Topic<T> {
  /**
   * A topic that loses nothing: its publisher waits for the slowest subscriber, and while there is
   * none. A new subscriber starts with the first message that no subscriber has had.
   */
  static <T> Topic<T> holding(Codec<T> codec, int backlog) {
    return new DefaultTopic<>(codec, Policy.HOLD, backlog);
  }

  /** A topic whose slow subscribers lose their oldest messages, and are told how many. */
  static <T> Topic<T> dropping(Codec<T> codec, int backlog) {
    return new DefaultTopic<>(codec, Policy.DROP, backlog);
  }

  /** A topic whose slow subscribers skip to the newest message, and are told how many they lost. */
  static <T> Topic<T> keepingLatest(Codec<T> codec) {
    return dropping(codec, 1);
  }

  /** A topic whose slow subscribers fail with {@link ErrorCode#SLOW_SUBSCRIBER}. */
  static <T> Topic<T> disconnecting(Codec<T> codec, int backlog) {
    return new DefaultTopic<>(codec, Policy.DISCONNECT, backlog);
  }

  /** A message as one subscriber gets it. */
  interface Delivery<T> {
    /** The message. */
    T message();

    /** How many messages this subscriber lost just before this one. */
    long missed();
  }

  /**
   * Publishes a source's messages, and then ends the topic as the source ended: its subscribers
   * complete, or fail as with {@link #fail}. Cancelling fails them too, so none is left waiting on
   * a feed that has stopped. A source that was held is resumed on a poller.
   */
  Mono<Void> publishAndEnd(Publisher<? extends T> source);

  /**
   * Like {@link #publishAndEnd}, but the topic goes on, and its subscribers hear nothing of the
   * source's end. Sources may follow one another, as with {@code retry()}, but not overlap.
   */
  Mono<Void> publish(Publisher<? extends T> source);

  /**
   * Publishes one message, unless the topic is holding its publisher; then the message is still the
   * caller's. For one thread at a time, and not during {@link #publish}.
   *
   * @throws SluiceException if the message does not encode, or the topic has ended or is in use
   */
  boolean tryPublish(T message);

  /** Ends the topic. Each subscriber completes after its backlog. */
  void complete();

  /** Ends the topic. After its backlog, each subscriber fails as if its handler had. */
  void fail(Throwable cause);

  /**
   * For each subscriber, the messages that are published from then on; or, if the topic is {@link
   * #holding}, all that no subscriber has had. When its server shuts down gracefully, a remote
   * subscriber gets its backlog and then fails with {@link ErrorCode#UNAVAILABLE}.
   */
  Flux<Delivery<T>> deliveries();

  /** The number of subscribers now. */
  int subscribers();
}
