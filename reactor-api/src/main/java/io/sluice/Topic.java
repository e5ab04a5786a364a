package io.sluice;

import io.sluice.internal.topic.DefaultTopic;
import io.sluice.internal.topic.DefaultTopic.Policy;
import io.sluice.internal.topic.Follower;
import io.sluice.internal.topic.Resubscribe;
import io.sluice.internal.topic.TopicPosition;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Numbered messages for many remote subscribers. Each message is encoded once, and its bytes are
 * copied to each of them. A handler of a {@linkplain Route#topic topic route} returns {@link
 * #deliveries}, and a subscriber calls {@link #follow}.
 *
 * <p>A topic keeps its last {@code backlog} messages, from 1 to 2<sup>20</sup>, for subscribers
 * that have not requested them yet, or that resume. The method that creates it says what happens to
 * one that falls further behind.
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

  /** Follows a remote topic from {@linkplain Position#next its next message}. */
  static <Q, T> Flux<Delivery<T>> follow(
      Caller caller, Route.Stream<Q, Delivery<T>> route, Q request) {
    return follow(caller, route, request, Position.next());
  }

  /**
   * Follows a remote topic from a position. After {@link ErrorCode#UNAVAILABLE}, {@link
   * ErrorCode#CONNECTION_LOST} or {@link ErrorCode#CLOSED} it subscribes again in 100 ms, until it
   * is cancelled or the caller has closed.
   */
  static <Q, T> Flux<Delivery<T>> follow(
      Caller caller, Route.Stream<Q, Delivery<T>> route, Q request, Position from) {
    return follow(caller, route, request, from, new Resubscribe());
  }

  /**
   * Follows a remote topic, and subscribes again when {@code retry} says. Each new call continues
   * after the last delivery, from the backlog, and {@link Delivery#missed} counts what the backlog
   * no longer has. Each subscriber to the result keeps a position of its own.
   */
  static <Q, T> Flux<Delivery<T>> follow(
      Caller caller, Route.Stream<Q, Delivery<T>> route, Q request, Position from, Retry retry) {
    return Follower.follow(caller, route, request, from, retry);
  }

  /** A message as one subscriber gets it. */
  interface Delivery<T> {
    /**
     * What {@link #missed} gives when the gap cannot be counted, as after the publisher's restart.
     * It is above zero, so a test for any loss sees it too.
     */
    long UNKNOWN = Long.MAX_VALUE;

    /** The message. */
    T message();

    /** How many messages this subscriber lost just before this one, or {@link #UNKNOWN}. */
    long missed();

    /** How many messages its topic published before this one, or -1 if the server does not say. */
    default long sequence() {
      return -1;
    }

    /** The position from which to {@linkplain Topic#follow follow} the topic after this message. */
    default Position position() {
      return TopicPosition.UNKNOWN;
    }
  }

  /** Where a subscriber starts. Its {@code toString} can be stored, and given to {@link #parse}. */
  sealed interface Position permits TopicPosition {
    /** The next message published; on a holding topic, the first that no subscriber has had. */
    static Position next() {
      return TopicPosition.NEXT;
    }

    /** The last message published, if there is one and it comes before {@link #next}. */
    static Position latest() {
      return TopicPosition.LATEST;
    }

    /**
     * The position that has this text.
     *
     * @throws IllegalArgumentException if none has
     */
    static Position parse(String text) {
      return TopicPosition.parse(text);
    }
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
   * caller's. For any number of threads at once, but not during {@link #publish}.
   *
   * @throws SluiceException if the message does not encode, or the topic has ended or has a feed
   */
  boolean tryPublish(T message);

  /** Ends the topic. Each subscriber completes after its backlog. */
  void complete();

  /** Ends the topic. After its backlog, each subscriber fails as if its handler had. */
  void fail(Throwable cause);

  /**
   * For each subscriber, the messages that are published from then on; or, if the topic is {@link
   * #holding}, all that no subscriber has had. One that {@linkplain #follow follows} the topic
   * starts at its own position. When its server shuts down gracefully, a remote subscriber gets its
   * backlog and then fails with {@link ErrorCode#UNAVAILABLE}.
   */
  Flux<Delivery<T>> deliveries();

  /** The number of subscribers now. */
  int subscribers();

  /** The messages that subscribers have lost so far, counted once for each subscriber. */
  long dropped();

  /**
   * The messages that wait for the slowest subscriber now. It looks at each subscriber, so read it
   * to report, and not for each message.
   */
  long lag();
}
