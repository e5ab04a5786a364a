package io.sluice;

import java.time.Duration;
import reactor.core.publisher.Mono;

/** Something that can be closed, gently or at once. */
public interface Lifecycle extends AutoCloseable {
  /** Takes no new work, lets what is under way finish for up to {@code grace}, then closes. */
  Mono<Void> shutdown(Duration grace);

  /**
   * Completes once closed and freed. For a connection that was lost instead, fails with the cause.
   */
  Mono<Void> onClose();

  /**
   * Closes with no grace. Waits for that, within a limit, except on a thread that must not block.
   */
  @Override
  void close();
}
