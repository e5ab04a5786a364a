package io.sluice.internal.memory;

import io.sluice.internal.Outcome;
import io.sluice.transport.session.Registration;
import io.sluice.transport.session.Session;
import io.sluice.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.IntFunction;
import reactor.core.publisher.Mono;

/**
 * A region's registration with one connection. It ends when either closes, or when it is released.
 */
final class Lease {
  final Registration registration;
  private final Session session;
  private final Outcome deregistered = new Outcome();
  private final IntFunction<Mono<Void>> beforeRelease;
  private boolean released;

  /**
   * Any thread that holds {@code whole}. {@code onDeregistered} also runs if registering fails. A
   * release waits for {@code beforeRelease}, which is given the key.
   */
  Lease(
      Session session,
      WholeRegion whole,
      MemorySegment memory,
      Set<Access> access,
      IntFunction<Mono<Void>> beforeRelease,
      Runnable onDeregistered) {
    this.beforeRelease = beforeRelease;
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
                    onDeregistered.run();
                    whole.remove(this);
                    deregistered.complete();
                  });
    } catch (RuntimeException e) {
      onDeregistered.run();
      whole.remove(this);
      throw e;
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
                beforeRelease
                    .apply(registration.region().remoteKey())
                    .subscribe(null, null, registration::release);
              }
            });
  }

  Mono<Void> onDeregistered() {
    return deregistered.asMono();
  }
}
