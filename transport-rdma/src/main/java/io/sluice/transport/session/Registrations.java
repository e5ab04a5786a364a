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
import java.util.Set;

/**
 * One connection's protection domain and the memory in it. Any thread may register; only the poller
 * deregisters.
 */
public final class Registrations {
  final Poller poller;
  private final ProtectionDomain domain;
  private final Meters meters;
  private final Set<Registration> open = new LinkedHashSet<>();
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
    Registration registration = new Registration(this, domain.register(memory, access), onReleased);
    open.add(registration);
    meters.addPinnedBytes(memory.byteSize());
    return registration;
  }

  void deregister(Registration registration) {
    synchronized (this) {
      if (!open.remove(registration)) {
        return;
      }
      meters.addPinnedBytes(-registration.region().length());
      registration.region().close();
    }
    registration.onReleased.run();
  }

  void close() {
    List<Registration> remaining;
    synchronized (this) {
      closed = true;
      remaining = List.copyOf(open);
    }
    remaining.forEach(this::deregister);
    domain.close();
  }
}
