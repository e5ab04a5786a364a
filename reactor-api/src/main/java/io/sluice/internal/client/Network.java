package io.sluice.internal.client;

import io.sluice.Connection;
import io.sluice.SluiceException;
import io.sluice.transport.session.FramedSession;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * What a client's servers need of its node. Every failure is a {@link SluiceException} that never
 * ran.
 */
public interface Network {
  /** An open connection, and what completes as soon as it takes no more calls. */
  record Dialled(Connection connection, FramedSession session, Mono<Void> unusable) {}

  Mono<Dialled> dial(Address address);

  Mono<List<Address>> lookUp(Address name);

  /** The clock and timers for work on {@code address}, or on none yet. */
  Scheduler clock(@Nullable Address address);

  /** How long to wait after this many failures in a row. */
  long backoffNanos(int failures);

  Duration connectTimeout();
}
