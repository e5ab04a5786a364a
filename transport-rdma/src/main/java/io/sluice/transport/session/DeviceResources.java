package io.sluice.transport.session;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/**
 * What one connection holds on its device: a domain, places in a completion queue, a queue pair and
 * its buffers.
 */
final class DeviceResources {
  private static final int INLINE_BYTES = 128;
  private static final int PAGE_BYTES = 4096;

  final Capabilities device;
  final long idBase;
  private final Poller poller;
  private final Endpoint endpoint;
  private final Meters meters;
  private final int sendDepth;
  private final int receives;
  private final Completions.Reservation reservation;
  private final Arena arena;
  private @Nullable Registrations registrations;
  private @Nullable QueuePair queuePair;

  /** Registered memory of the connection's own. */
  record Buffer(MemorySegment memory, Registration registration) {
    MemoryRegion region() {
      return registration.region();
    }
  }

  /** Reserves its places. Every other step is a slow verb. */
  DeviceResources(
      Poller poller,
      Endpoint endpoint,
      int sends,
      int receives,
      Completions.Owner owner,
      Meters meters) {
    device = endpoint.device().capabilities();
    device.require(Feature.RELIABLE_CONNECTION);
    this.poller = poller;
    this.endpoint = endpoint;
    this.meters = meters;
    this.receives = receives;
    sendDepth = sends + Transfers.DEPTH;
    reservation = poller.completions().reserve(endpoint.device(), sendDepth + receives, owner);
    idBase = reservation.idBase();
    arena = poller.newArena();
  }

  void create() {
    QueuePairSpec spec =
        QueuePairSpec.of(reservation.queue(), sendDepth, receives).withInlineBytes(INLINE_BYTES);
    ProtectionDomain domain = endpoint.device().allocateDomain();
    registrations = new Registrations(poller, domain, meters);
    queuePair = endpoint.createQueuePair(domain, spec);
  }

  QueuePair queuePair() {
    return requireNonNull(queuePair);
  }

  Registrations registrations() {
    return requireNonNull(registrations);
  }

  Buffer allocate(long bytes, Set<Access> access) {
    MemorySegment memory = arena.allocate(bytes, PAGE_BYTES);
    return new Buffer(memory, registrations().register(memory, access, () -> {}));
  }

  /** The rights that memory needs to take the result of a READ. */
  Set<Access> sinkAccess() {
    return device.linkLayer() == LinkLayer.IWARP
        ? Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE)
        : Set.of(Access.LOCAL_WRITE);
  }

  /** In the one safe order: destroy the queue pair, deregister, free. */
  void destroy() {
    if (queuePair != null) {
      queuePair.close();
      queuePair = null;
    }
    if (registrations != null) {
      registrations.close();
    }
    arena.close();
  }

  /** Gives back the places and the users' memory, as far as they were freed. Poller only. */
  void afterDestroy() {
    if (registrations != null) {
      registrations.tellOwners();
    }
    if (queuePair == null) {
      reservation.release();
    }
  }
}
