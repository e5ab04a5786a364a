package io.sluice;

import reactor.core.publisher.Flux;

/**
 * Wraps each call that a {@link Service} answers. Write the handler's context with {@code
 * contextWrite}.
 */
@FunctionalInterface
public interface ServerInterceptor {
  /** Returns the replies. The handler runs when {@code handler} is subscribed to. */
  Flux<Object> intercept(CallInfo call, Flux<Object> handler);
}
