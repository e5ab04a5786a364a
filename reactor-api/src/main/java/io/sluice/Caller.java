package io.sluice;

import java.time.Duration;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Makes calls. Each subscription is one call, and cancelling it cancels the handler. */
public interface Caller {
  /** Sends a message, and completes once the peer's handler has been given it. */
  <Q> Mono<Void> oneWay(Route.OneWay<Q> route, Q message);

  /** Sends a request, and gives the reply. */
  <Q, R> Mono<R> call(Route.Call<Q, R> route, Q request);

  /** Sends a request, and gives the replies as they are requested. */
  <Q, R> Flux<R> stream(Route.Stream<Q, R> route, Q request);

  /** Streams both ways, each paced by its subscriber. The call ends with the replies. */
  <Q, R> Flux<R> channel(Route.Channel<Q, R> route, Publisher<? extends Q> requests);

  /** A caller that also sends this header with each call. */
  Caller withHeader(String name, String value);

  /**
   * A caller whose calls fail with {@link ErrorCode#DEADLINE_EXCEEDED}, at both ends, this long
   * after they start.
   */
  Caller withDeadline(Duration timeout);

  /** A caller whose calls pass through {@code interceptor}, inside those added before it. */
  Caller withInterceptor(ClientInterceptor interceptor);
}
