package io.sluice;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** What a handler knows of the call that it answers. */
public interface CallInfo {
  /** The route called. */
  Route route();

  /** The caller's headers. */
  Map<String, String> headers();

  /**
   * The time until the caller's deadline, if it set one. The handler is cancelled when that passes.
   */
  Optional<Duration> timeLeft();

  /** The connection that the call came on, for calling back. */
  Connection connection();

  /**
   * Exposes {@code region} to the caller until this call or stream ends, however it does, and gives
   * the handle. A one-way call has always ended. For a handle that outlives the reply in which it
   * is sent, use the connection's {@link Connection#expose}.
   */
  default Mono<RemoteRegion> lend(Region region, Access... rights) {
    return Mono.error(new UnsupportedOperationException("Only a call that Sluice made can lend."));
  }
}
