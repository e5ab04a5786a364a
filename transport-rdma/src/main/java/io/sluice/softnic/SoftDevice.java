package io.sluice.softnic;

import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.Device;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.PathRecord;
import io.sluice.verbs.Port;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.Verb;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.IntHashSet;

/** The software NIC's features, limits, keys and queue pair numbers. */
final class SoftDevice implements Device {
  static final int MTU_BYTES = 4096;
  static final int MULTICAST_NUMBER = 0xffffff;
  private static final int FIRST_NUMBER = 2;

  final NicModel model;
  final KeyTable keys;
  final boolean iwarp;
  private final SoftFabric fabric;
  private final Capabilities capabilities;
  private final IntHashSet numbers = new IntHashSet();
  private int lastNumber;

  SoftDevice(SoftFabric fabric, NicModel model, long seed) {
    this.fabric = fabric;
    this.model = model;
    capabilities =
        fabric.simulator == null ? withoutSubnet(model.capabilities()) : model.capabilities();
    iwarp = capabilities.linkLayer() == LinkLayer.IWARP;
    keys = new KeyTable((int) seed);
    lastNumber = (int) (seed >>> 48) + FIRST_NUMBER;
  }

  /** These features need a subnet, which only a simulator has. */
  private static Capabilities withoutSubnet(Capabilities all) {
    Set<Feature> features = EnumSet.copyOf(all.features());
    features.removeAll(Set.of(Feature.MANUAL_CONNECTION, Feature.DATAGRAM, Feature.MULTICAST));
    return new Capabilities(
        all.linkLayer(),
        features,
        all.maxQueueDepth(),
        all.maxCompletions(),
        all.maxBuffers(),
        all.maxReadBuffers(),
        all.maxReadsInFlight(),
        all.maxMessageBytes(),
        all.maxRegionBytes());
  }

  @Override
  public String name() {
    return fabric.wire.scheme().toString();
  }

  @Override
  public Capabilities capabilities() {
    return capabilities;
  }

  /** On a wire with no subnet, the identifier is the loopback address. */
  Gid gid() {
    return fabric.simulator == null ? new Gid(0, 1) : fabric.simulator.gid();
  }

  @Override
  public List<Port> ports() {
    Port.GidEntry only =
        new Port.GidEntry(0, gid(), iwarp ? Port.GidType.IB : Port.GidType.ROCE_V2, 0);
    return fabric.call(Verb.QUERY, () -> List.of(new Port(1, true, MTU_BYTES, 0, List.of(only))));
  }

  /** One reversible path, in the default partition, with an MTU of exactly 4096 (code 5). */
  PathRecord pathTo(Gid peer) {
    return new PathRecord(
        peer, gid(), 0, 0, false, 0, 64, 0, true, 1, 0xffff, 0, 2, 5, 0, 0, 0, 0, 0);
  }

  /** The destination of a route, which must leave by the one port and name a GID. */
  static Gid destination(AddressHandleAttributes route) {
    SoftFabric.inRange("port", route.port(), 1, 1);
    AddressHandleAttributes.GlobalRoute global = route.global();
    if (global == null) {
      throw SoftFabric.invalid("A RoCE route needs a GID. Use AddressHandleAttributes.toGid.");
    }
    SoftFabric.inRange("source GID index", global.sourceGidIndex(), 0, 0);
    return global.destination();
  }

  @Override
  public ForkSafety forkSafety() {
    return ForkSafety.UNNEEDED;
  }

  @Override
  public ProtectionDomain allocateDomain() {
    return fabric.call(Verb.ALLOCATE_DOMAIN, () -> new SoftDomain(fabric));
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) {
    SoftFabric.inRange("completion queue's capacity", capacity, 1, capabilities.maxCompletions());
    return fabric.call(
        Verb.CREATE_COMPLETION_QUEUE, () -> new SoftCompletionQueue(fabric, capacity));
  }

  @Override
  public CompletionQueue createExtendedCompletionQueue(int capacity) {
    capabilities.require(Feature.EXTENDED_POLL);
    return createCompletionQueue(capacity);
  }

  void checkDepth(String what, int depth) {
    SoftFabric.inRange(what, depth, model.minQueueDepth, capabilities.maxQueueDepth());
  }

  void checkReads(int responderResources, int initiatorDepth) {
    int most = capabilities.maxReadsInFlight();
    SoftFabric.inRange("responder resources", responderResources, 0, most);
    SoftFabric.inRange("initiator depth", initiatorDepth, 0, most);
  }

  int takeNumber() {
    do {
      lastNumber = lastNumber + 1 == MULTICAST_NUMBER ? FIRST_NUMBER : lastNumber + 1;
    } while (!numbers.add(lastNumber));
    return lastNumber;
  }

  void returnNumber(int number) {
    numbers.remove(number);
  }
}
