package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.sluice.Caller;
import io.sluice.Route;
import io.sluice.SluiceException;
import io.sluice.Topic;
import io.sluice.Topic.Delivery;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.util.retry.Retry;

/**
 * One subscriber's way through a remote topic, over any number of calls, each of which starts where
 * the last stopped. A call starts only after the last has failed, so no field is shared.
 */
public final class Follower<T> {
  private long epoch;
  private long next;

  /** Whether this call continues an earlier one, and has yet to deliver. */
  private boolean resuming;

  /** Whether the topic itself has had this call's position, and so counts what was missed. */
  private boolean noticed;

  private Follower(TopicPosition from) {
    moveTo(from);
  }

  public static <Q, T> Flux<Delivery<T>> follow(
      Caller caller,
      Route.Stream<Q, Delivery<T>> route,
      Q request,
      Topic.Position from,
      Retry retry) {
    requireNonNull(caller, "caller");
    requireNonNull(route, "route");
    requireNonNull(request, "request");
    if (request instanceof ByteBuf) {
      throw new IllegalArgumentException(
          "A follower sends its request again and again, so that cannot be a ByteBuf. Use byte[].");
    }
    requireNonNull(from, "from");
    requireNonNull(retry, "retry");
    return Flux.defer(
        () -> {
          Follower<T> follower = new Follower<>((TopicPosition) from);
          return Flux.defer(() -> follower.call(caller, route, request)).retryWhen(retry);
        });
  }

  private <Q> Flux<Delivery<T>> call(Caller caller, Route.Stream<Q, Delivery<T>> route, Q request) {
    resuming = position().resumes();
    noticed = false;
    return caller.withHeader(StartRequest.HEADER, position().toString()).stream(route, request)
        .doOnError(this::onFailed)
        .handle(this::onDelivery);
  }

  private void onDelivery(Delivery<T> delivery, SynchronousSink<Delivery<T>> subscriber) {
    long itsEpoch = Numbered.epochOf(delivery);
    if (delivery instanceof StartNotice) {
      noticed = true;
      if (!resuming) {
        moveTo(new TopicPosition(itsEpoch, delivery.sequence()));
      }
      return;
    }
    long missed = resuming ? missedBefore(delivery, itsEpoch) : delivery.missed();
    if (missed < 0) {
      return;
    }
    resuming = false;
    epoch = itsEpoch;
    next = delivery.sequence() + 1;
    subscriber.next(
        missed == delivery.missed()
            ? delivery
            : new Received<>(delivery.message(), itsEpoch, delivery.sequence(), missed));
  }

  /**
   * The gap between two calls, or a negative number for a message that the subscriber has had.
   * Deliveries that are shared or relayed start wherever they happen to be.
   */
  private long missedBefore(Delivery<T> first, long itsEpoch) {
    if (itsEpoch != epoch || epoch == TopicPosition.NO_EPOCH) {
      return Delivery.UNKNOWN;
    }
    return noticed ? first.missed() : first.sequence() - next;
  }

  /** A call that ran, and never said where it started, may have lost anything. */
  private void onFailed(Throwable failure) {
    if (position().equals(TopicPosition.NEXT)
        && !(failure instanceof SluiceException known && known.neverRan())) {
      moveTo(TopicPosition.UNKNOWN);
    }
  }

  private TopicPosition position() {
    return new TopicPosition(epoch, next);
  }

  private void moveTo(TopicPosition position) {
    epoch = position.epoch();
    next = position.next();
  }
}
