package io.sluice;

import io.sluice.internal.call.Routes;
import java.util.function.BiFunction;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Handlers by route. They run on a poller, so they must not block. Of a handler's failure, only a
 * {@linkplain SluiceException#application application error} reaches the caller; the rest is
 * logged.
 */
public interface Service {
  /** Starts a service with no routes. */
  static Builder builder() {
    return new Routes.Builder();
  }

  /** Collects routes. Giving two the same name is an {@link IllegalArgumentException}. */
  interface Builder {
    /** Handles messages that get no reply. */
    <Q> Builder oneWay(
        Route.OneWay<Q> route, BiFunction<CallInfo, Q, ? extends Publisher<?>> handler);

    /** Answers requests. */
    <Q, R> Builder call(
        Route.Call<Q, R> route, BiFunction<CallInfo, Q, ? extends Mono<? extends R>> handler);

    /** Answers requests with streams. */
    <Q, R> Builder stream(
        Route.Stream<Q, R> route,
        BiFunction<CallInfo, Q, ? extends Publisher<? extends R>> handler);

    /** Answers streams with streams. */
    <Q, R> Builder channel(
        Route.Channel<Q, R> route,
        BiFunction<CallInfo, Flux<Q>, ? extends Publisher<? extends R>> handler);

    /** Wraps every handler, inside the interceptors added before. */
    Builder intercept(ServerInterceptor interceptor);

    /** The service, which may be shared between servers. */
    Service build();
  }
}
