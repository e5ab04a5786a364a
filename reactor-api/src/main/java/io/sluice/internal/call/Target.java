package io.sluice.internal.call;

import io.sluice.SluiceException;
import io.sluice.transport.session.FramedSession;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Where a caller's calls go: one connection, or a client's choice among several. Any thread. */
public interface Target {
  /** A connection to call on now, if there is one. */
  @Nullable FramedSession pick();

  /** The next connection to open. Every failure is a {@link SluiceException} that never ran. */
  Mono<FramedSession> await();

  /** The clock and timers for a call that waits. */
  Scheduler scheduler();
}
