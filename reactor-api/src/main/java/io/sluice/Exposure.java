package io.sluice;

import reactor.core.publisher.Mono;

/**
 * One peer's access to a region. It lasts until it is revoked, or the region or connection closes.
 */
public interface Exposure {
  /** The handle to send to the peer. */
  RemoteRegion remote();

  /**
   * Once this completes, the peer can neither read nor change the region through this handle,
   * unless it has another exposure of the same bytes and rights, since those share a handle.
   */
  Mono<Void> revoke();
}
