package io.sluice;

import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * Wraps each call that a {@link Caller} makes. Read the subscriber's context with {@code
 * Flux.deferContextual}.
 */
@FunctionalInterface
public interface ClientInterceptor {
  /**
   * Returns the replies. {@code call} makes the call, with the given headers added to the caller's
   * own.
   */
  Flux<Object> intercept(Route route, Function<Map<String, String>, Flux<Object>> call);
}
