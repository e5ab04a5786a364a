package io.sluice.internal.node;

import io.sluice.buffer.MappedArena;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Scheme;
import java.lang.foreign.Arena;
import java.util.random.RandomGenerator;
import reactor.core.publisher.Mono;

/**
 * What drives a node: its pollers, and its only source of chance. Threads, or a simulation. Any
 * thread.
 */
public interface Pollers {
  /**
   * The poller for the next listener or connection on {@code scheme}. Throws if there can be none.
   */
  Poller next(Scheme scheme);

  /** A poller on {@code scheme} to run timers on. Asking does not move {@link #next} on. */
  default Poller any(Scheme scheme) {
    return next(scheme);
  }

  RandomGenerator random();

  /** The memory of one region. */
  default Arena newArena() {
    return MappedArena.ofShared();
  }

  /** Stops every poller, and completes once their devices are freed. */
  Mono<Void> stop();
}
