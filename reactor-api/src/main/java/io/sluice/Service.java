package io.sluice;

import io.sluice.internal.call.Routes;
import java.util.function.BiFunction;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Handlers by route. They run on a poller and must not block, but for the {@link Blocking} ones. Of
 * a handler's failure, only a {@linkplain SluiceException#application application error} reaches
 * the caller; the rest is logged.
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

    /**
     * Handles messages on virtual threads. The caller's {@code Mono} completes once the handler has
     * started, and nothing cancels it after that.
     */
    <Q> Builder blockingOneWay(Route.OneWay<Q> route, Blocking.OneWay<Q> handler);

    /**
     * Answers requests on virtual threads. A call that is cancelled or passes its deadline while it
     * waits never runs. One that runs is {@linkplain BlockingCallInfo#isCancelled told}, and what
     * it then returns or throws is dropped.
     */
    <Q, R> Builder blockingCall(Route.Call<Q, R> route, Blocking.Call<Q, R> handler);

    /** Answers requests with streams, as {@link #blockingCall} does with one reply. */
    <Q, R> Builder blockingStream(Route.Stream<Q, R> route, Blocking.Stream<Q, R> handler);

    /**
     * Sets how many handlers each blocking route runs at once, 1,024 by default, and how many more
     * of its calls wait, 16,384 by default. The rest fail with {@link ErrorCode#TOO_MANY_STREAMS}.
     * Each number is 1,048,576 at most.
     */
    Builder blockingLimit(int running, int waiting);

    /** Wraps every handler, inside the interceptors added before. */
    Builder intercept(ServerInterceptor interceptor);

    /** The service, which may be shared between servers. */
    Service build();
  }
}
