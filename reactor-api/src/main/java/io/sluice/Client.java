package io.sluice;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Makes each call on the server that has the fewest of them outstanding. It connects when first
 * called, reconnects with jittered backoff, and queues the calls that no server has room for. A
 * call that may have run is never made again: {@link SluiceException#neverRan} says when you may.
 */
public interface Client extends Caller, Lifecycle {
  /** Whether calls can be made. */
  enum State {
    /** No server is connected, and one is being tried. */
    CONNECTING,
    /** At least one server is connected. */
    READY,
    /** The last attempt at every server has failed. They are still being tried. */
    FAILING,
    /** The client is shutting down, or has. */
    CLOSED
  }

  /**
   * The state now, and then each change, up to {@link State#CLOSED}. A slow subscriber skips to the
   * latest. While this has a subscriber, the client connects without waiting for a call.
   */
  Flux<State> states();

  /** As {@link RemoteMemory#read}, on the connection by which {@code remote} came. */
  Mono<Void> read(RemoteRegion remote, long offset, Region into);

  /** As {@link RemoteMemory#write}, on the connection by which {@code remote} came. */
  Mono<Void> write(RemoteRegion remote, long offset, Region from);
}
