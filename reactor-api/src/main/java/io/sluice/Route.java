package io.sluice;

import io.sluice.internal.topic.DeliveryCodec;
import java.nio.charset.StandardCharsets;

/**
 * A named, typed call that a {@link Service} answers and a {@link Caller} makes. Share one constant
 * between both.
 */
public sealed interface Route {
  /** The name: 1 to 200 bytes of UTF-8. */
  String name();

  /** A message with no reply. */
  static <Q> OneWay<Q> oneWay(String name, Codec<Q> request) {
    return new OneWay<>(name, request);
  }

  /** A request with one reply. */
  static <Q, R> Call<Q, R> call(String name, Codec<Q> request, Codec<R> reply) {
    return new Call<>(name, request, reply);
  }

  /** A request with a stream of replies. */
  static <Q, R> Stream<Q, R> stream(String name, Codec<Q> request, Codec<R> reply) {
    return new Stream<>(name, request, reply);
  }

  /**
   * A subscription to a {@link Topic}. The request may say which, such as a symbol. Subscribe with
   * {@link Topic#follow} to go on after a lost connection.
   */
  static <Q, T> Stream<Q, Topic.Delivery<T>> topic(
      String name, Codec<Q> request, Codec<T> message) {
    return stream(name, request, new DeliveryCodec<>(message));
  }

  /** A stream each way. */
  static <Q, R> Channel<Q, R> channel(String name, Codec<Q> request, Codec<R> reply) {
    return new Channel<>(name, request, reply);
  }

  private static void check(String name) {
    int bytes = name.getBytes(StandardCharsets.UTF_8).length;
    if (bytes == 0 || bytes > 200) {
      throw new IllegalArgumentException("A route's name takes 1 to 200 bytes, not " + bytes + ".");
    }
  }

  /** See {@link Route#oneWay}. */
  record OneWay<Q>(String name, Codec<Q> request) implements Route {
    /** Checks the name. */
    public OneWay {
      check(name);
    }
  }

  /** See {@link Route#call}. */
  record Call<Q, R>(String name, Codec<Q> request, Codec<R> reply) implements Route {
    /** Checks the name. */
    public Call {
      check(name);
    }
  }

  /** See {@link Route#stream}. */
  record Stream<Q, R>(String name, Codec<Q> request, Codec<R> reply) implements Route {
    /** Checks the name. */
    public Stream {
      check(name);
    }
  }

  /** See {@link Route#channel}. */
  record Channel<Q, R>(String name, Codec<Q> request, Codec<R> reply) implements Route {
    /** Checks the name. */
    public Channel {
      check(name);
    }
  }
}
