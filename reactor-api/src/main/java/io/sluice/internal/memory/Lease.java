package io.sluice.internal.memory;

import io.sluice.internal.Failures;
import io.sluice.transport.session.Registration;
import io.sluice.transport.session.Session;
import io.sluice.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * A region's registration with one connection. It ends when either closes, or when it is released.
 */
final class Lease {
  final Registration registration;
  private final Session session;
  private final Sinks.Empty<Void> deregistered = Sinks.empty();
  private boolean released;

  /** Any thread that holds {@code whole}. */
  Lease(Session session, WholeRegion whole, MemorySegment memory, Set<Access> access) {
    this.session = session;
    whole.add(this);
    try {
      registration =
          session
              .registrations()
              .register(
                  memory,
                  access,
                  () -> {
                    whole.remove(this);
                    deregistered.tryEmitEmpty();
                  });
    } catch (RuntimeException e) {
      whole.remove(this);
      throw Failures.from(e);
    }
  }

  /** Deregisters once no transfer holds the registration. Any thread. */
  void release() {
    session
        .poller()
        .execute(
            () -> {
              if (!released) {
                released = true;
                registration.release();
              }
            });
  }

  Mono<Void> onDeregistered() {
    return deregistered.asMono();
  }
}
