package io.sluice.softnic;

import io.sluice.verbs.Address;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Gid;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The multicast groups of a datagram endpoint, which each of its queue pairs is attached to. */
final class MulticastGroups {
  private final Set<Address> joined = new LinkedHashSet<>();

  /** Returns where to send to the group. */
  ConnectionEvent.Destination join(Address group, @Nullable SoftQueuePair queuePair) {
    SoftEndpoint.expect(joined.add(group), "join " + group, "a datagram endpoint outside it");
    Gid gid = Datagrams.groupOf(group);
    if (queuePair != null) {
      queuePair.multicast().attach(gid);
    }
    return new ConnectionEvent.Destination(
        AddressHandleAttributes.toGid(1, 0, gid),
        SoftDevice.MULTICAST_NUMBER,
        Datagrams.MANAGED_QUEUE_KEY);
  }

  void leave(Address group, @Nullable SoftQueuePair queuePair) {
    SoftEndpoint.expect(joined.remove(group), "leave " + group, "an endpoint that has joined it");
    if (queuePair != null) {
      queuePair.multicast().detach(Datagrams.groupOf(group));
    }
  }

  void attach(SoftQueuePair queuePair) {
    joined.forEach(group -> queuePair.multicast().attach(Datagrams.groupOf(group)));
  }
}
