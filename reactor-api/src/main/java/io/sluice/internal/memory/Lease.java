package io.sluice.internal.memory;

import io.sluice.internal.Failures;
import io.sluice.transport.session.Circuit;
import io.sluice.transport.session.Registration;
import io.sluice.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * A region's registration with one connection. It ends when either closes, or when it is released.
 */
final class Lease {
  final Registration registration;
  private final Circuit circuit;
  private final Sinks.Empty<Void> deregistered = Sinks.empty();
  private boolean released;

  /** Any thread. */
  Lease(Circuit circuit, WholeRegion whole, MemorySegment memory, Set<Access> access) {
    this.circuit = circuit;
    // The region may close at any moment, so its request to let go waits for the registration.
    CompletableFuture<Lease> made = new CompletableFuture<>();
    Runnable letGo =
        () -> {
          var _ = made.thenAccept(Lease::release);
        };
    whole.addUser(letGo);
    try {
      registration =
          circuit
              .registrations()
              .register(
                  memory,
                  access,
                  () -> {
                    whole.removeUser(letGo);
                    deregistered.tryEmitEmpty();
                  });
    } catch (RuntimeException e) {
      whole.removeUser(letGo);
      throw Failures.from(e);
    }
    made.complete(this);
  }

  /** Deregisters once no transfer holds the registration. Any thread. */
  void release() {
    circuit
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
