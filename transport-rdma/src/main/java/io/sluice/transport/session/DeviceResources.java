package io.sluice.transport.session;

import io.sluice.transport.Meters;
import io.sluice.transport.link.Transfers;
import io.sluice.transport.poller.Completions;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Access;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Feature;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/**
 * What one connection holds on its device: a domain, places in a completion queue, a queue pair and
 * its buffers.
 */
final class DeviceResources {
  private static final int INLINE_BYTES = 128;
  private static final int PAGE_BYTES = 4096;

  final Capabilities device;
  final Registrations registrations;
  final QueuePair queuePair;
  final long idBase;
  private final Completions.Reservation reservation;

  private final Arena arena;

  /** Registered memory of the connection's own. */
  record Buffer(MemorySegment memory, Registration registration) {
    MemoryRegion region() {
      return registration.region();
    }
  }

  DeviceResources(
      Poller poller,
      Endpoint endpoint,
      int sends,
      int receives,
      Completions.Owner owner,
      Meters meters) {
    device = endpoint.device().capabilities();
    device.require(Feature.RELIABLE_CONNECTION);
    int sendDepth = sends + Transfers.DEPTH;
    reservation = poller.completions().reserve(endpoint.device(), sendDepth + receives, owner);
    idBase = reservation.idBase();
    ProtectionDomain domain = null;
    try {
      domain = endpoint.device().allocateDomain();
      queuePair =
          endpoint.createQueuePair(
              domain,
              QueuePairSpec.of(reservation.queue(), sendDepth, receives)
                  .withInlineBytes(INLINE_BYTES));
    } catch (RuntimeException e) {
      reservation.release();
      if (domain != null) {
        domain.close();
      }
      throw e;
    }
    registrations = new Registrations(poller, domain, meters);
    arena = poller.newArena();
  }

  Buffer allocate(long bytes, Set<Access> access) {
    MemorySegment memory = arena.allocate(bytes, PAGE_BYTES);
    return new Buffer(memory, registrations.register(memory, access, () -> {}));
  }

  /** The rights that memory needs to take the result of a READ. */
  Set<Access> sinkAccess() {
    return device.linkLayer() == LinkLayer.IWARP
        ? Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE)
        : Set.of(Access.LOCAL_WRITE);
  }

  /** In the one safe order: destroy the queue pair, deregister, free. */
  void close() {
    queuePair.close();
    reservation.release();
    registrations.close();
    arena.close();
  }
}
