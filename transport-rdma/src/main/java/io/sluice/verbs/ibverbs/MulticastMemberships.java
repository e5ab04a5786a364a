package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import io.sluice.verbs.ibverbs.CmAbi.CmId;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The multicast groups of a datagram endpoint. The kernel lets no id join once its route is
 * resolved, so they are joined through a second id, bound to the same address.
 */
final class MulticastMemberships {
  final long id;
  private final Libraries libraries;
  private final Set<InetSocketAddress> groups = new HashSet<>();

  /** Takes {@code id} over, and destroys it if it cannot be bound. */
  MulticastMemberships(Libraries libraries, long id, InetAddress local) {
    this.libraries = libraries;
    this.id = id;
    try (Arena arena = Arena.ofConfined()) {
      long address = Marshal.socket(arena, new InetSocketAddress(local, 0));
      libraries.run("join a group from " + local, NativeFunction.RDMA_BIND_ADDR, id, address);
    } catch (VerbsException e) {
      close();
      throw e;
    }
  }

  /** Names the queue pair that librdmacm attaches and detaches as groups are joined and left. */
  void setQueuePair(long pair) {
    CmId.QP.set(id, pair);
  }

  void join(Address group) {
    InetSocketAddress socket = ConnectionManager.socketOf(group);
    if (groups.contains(socket)) {
      throw new VerbsException(Reason.INVALID, group + " is already joined. Join it only once.");
    }
    try (Arena arena = Arena.ofConfined()) {
      long address = Marshal.socket(arena, socket);
      libraries.run("join " + group, NativeFunction.RDMA_JOIN_MULTICAST, id, address, 0);
    }
    groups.add(socket);
  }

  /** False if the group was not joined. */
  boolean leave(InetSocketAddress group) {
    try (Arena arena = Arena.ofConfined()) {
      // librdmacm forgets the group whatever the kernel answers.
      libraries.call(NativeFunction.RDMA_LEAVE_MULTICAST, id, Marshal.socket(arena, group));
    }
    return groups.remove(group);
  }

  void close() {
    List.copyOf(groups).forEach(this::leave);
    libraries.call(NativeFunction.RDMA_DESTROY_ID, id);
  }
}
