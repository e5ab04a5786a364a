package io.sluice;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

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
}
