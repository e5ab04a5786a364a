package io.sluice.internal.call;

import io.sluice.Caller;
import io.sluice.ClientInterceptor;
import io.sluice.Route;
import java.time.Duration;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A caller whose calls are those of a {@link Calls} that it holds. */
public interface CallsThrough extends Caller {
  Calls calls();

  @Override
  default <Q> Mono<Void> oneWay(Route.OneWay<Q> route, Q message) {
    return calls().oneWay(route, message);
  }

  @Override
  default <Q, R> Mono<R> call(Route.Call<Q, R> route, Q request) {
    return calls().call(route, request);
  }

  @Override
  default <Q, R> Flux<R> stream(Route.Stream<Q, R> route, Q request) {
    return calls().stream(route, request);
  }

  @Override
  default <Q, R> Flux<R> channel(Route.Channel<Q, R> route, Publisher<? extends Q> requests) {
    return calls().channel(route, requests);
  }

  @Override
  default Caller withHeader(String name, String value) {
    return calls().withHeader(name, value);
  }

  @Override
  default Caller withDeadline(Duration timeout) {
    return calls().withDeadline(timeout);
  }

  @Override
  default Caller withInterceptor(ClientInterceptor interceptor) {
    return calls().withInterceptor(interceptor);
  }
}
