package io.sluice.transport.session;

import io.sluice.transport.Fault;
import io.sluice.transport.Meters;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Access;
import io.sluice.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One connection's protection domain and the memory in it. Registering and deregistering are slow
 * verbs, which any thread may call.
 */
public final class Registrations {
  final Poller poller;
  private final ProtectionDomain domain;
  private final Meters meters;
  private final Set<Registration> open = new LinkedHashSet<>();
  private final Queue<Registration> released = new ConcurrentLinkedQueue<>();
  private boolean closed;

  Registrations(Poller poller, ProtectionDomain domain, Meters meters) {
    this.poller = poller;
    this.domain = domain;
    this.meters = meters;
  }

  /**
   * {@code onReleased} runs on the poller, once neither the device nor the peer can reach the
   * memory.
   */
  public synchronized Registration register(
      MemorySegment memory, Set<Access> access, Runnable onReleased) {
    if (closed) {
      throw new TransportException(Fault.CLOSED, "The connection is closed. Connect again.");
    }
    Registration registration =
        new Registration(this, domain.register(memory, relaxedIfSafe(access)), onReleased);
    open.add(registration);
    meters.addPinnedBytes(memory.byteSize());
    return registration;
  }

  /**
   * The order of a device's writes matters only to one who watches the memory for a peer's. All
   * else is read after a completion, which never overtakes them.
   */
  private static Set<Access> relaxedIfSafe(Set<Access> access) {
    return access.equals(Set.of(Access.LOCAL_WRITE))
        ? Set.of(Access.LOCAL_WRITE, Access.RELAXED_ORDERING)
        : access;
  }

  /** Poller only. */
  void release(Registration registration) {
    poller
        .slowVerbs()
        .run(
            () -> deregister(registration),
            thrown -> {
              tellOwners();
              if (thrown != null) {
                Poller.report(thrown);
              }
            });
  }

  private synchronized void deregister(Registration registration) {
    if (open.remove(registration)) {
      meters.addPinnedBytes(-registration.region().length());
      registration.region().close();
      released.add(registration);
    }
  }

  /** Tells the owners of all that has been deregistered. Poller only. */
  void tellOwners() {
    for (Registration next; (next = released.poll()) != null; ) {
      poller.contain(next.onReleased);
    }
  }

  synchronized void close() {
    closed = true;
    List.copyOf(open).forEach(this::deregister);
    domain.close();
  }
}
