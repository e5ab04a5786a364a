package io.sluice.softnic;

import static java.util.Objects.requireNonNull;

import io.sluice.verbs.Address;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.QueuePairState;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The datagram service of one queue pair. What cannot be delivered is dropped silently. */
final class Datagrams {
  /** The Q_Key that the connection manager uses. */
  static final int MANAGED_QUEUE_KEY = 0x01234567;

  private final SoftQueuePair queuePair;
  private final Simulator simulator;
  private final Consumer<Simulator.Datagram> receiver = this::receive;
  private final Set<Gid> groups = new LinkedHashSet<>();

  Datagrams(SoftQueuePair queuePair) {
    this.queuePair = queuePair;
    simulator = queuePair.fabric.subnet(Feature.DATAGRAM);
    simulator.attach(simulator.gid(), queuePair.number(), receiver);
  }

  /** The identifier of a named group. */
  static Gid groupOf(Address group) {
    byte[] name = group.name().getBytes(StandardCharsets.UTF_8);
    return new Gid(0xff0eL << 48, UUID.nameUUIDFromBytes(name).getLeastSignificantBits());
  }

  /** Sends, and returns the failure if there is one. */
  @Nullable CompletionStatus send(SendEntry work) {
    if (work.bytes > SoftDevice.MTU_BYTES) {
      return CompletionStatus.LOC_LEN_ERR;
    }
    byte[] data = new byte[work.bytes];
    if (!work.gather(queuePair.domain, 0, MemorySegment.ofArray(data), 0, data.length)) {
      return CompletionStatus.LOC_PROT_ERR;
    }
    // A Q_Key with its top bit set stands for the sender's own.
    int queueKey = work.key < 0 ? queuePair.attributes.queueKey() : work.key;
    simulator.send(
        new Simulator.Datagram(
            simulator.gid(),
            queuePair.number(),
            requireNonNull(work.destination),
            work.destinationNumber,
            queueKey,
            work.flags,
            work.value,
            data));
    return null;
  }

  private void receive(Simulator.Datagram datagram) {
    boolean ready =
        queuePair.state == QueuePairState.READY_TO_RECEIVE
            || queuePair.state == QueuePairState.READY_TO_SEND;
    SoftReceiveQueue receives = queuePair.receives;
    QueueEntry work =
        ready && datagram.queueKey() == queuePair.attributes.queueKey() ? receives.take() : null;
    if (work == null) {
      return;
    }
    byte[] message = withRoutingHeader(datagram);
    MemorySegment bytes = MemorySegment.ofArray(message);
    CompletionStatus failure = work.failure;
    if (failure == null && message.length > work.bytes) {
      failure = CompletionStatus.LOC_LEN_ERR;
    } else if (failure == null
        && !work.copy(receives.domain, Rights.LOCAL_WRITE, 0, bytes, 0, message.length)) {
      failure = CompletionStatus.LOC_PROT_ERR;
    }
    if (failure != null) {
      queuePair.failReceive(work, failure);
      queuePair.fail();
      return;
    }
    int bits = SoftCompletion.RECEIVE | SoftCompletion.ROUTING_HEADER | datagram.flags();
    queuePair.complete(
        false,
        receives.places,
        1,
        work.id,
        bits,
        message.length,
        datagram.immediate(),
        datagram.sourceNumber());
  }

  // An IPv6 header, as on RoCE v2: version, payload length, next header (UDP), hop limit, GIDs.
  private static byte[] withRoutingHeader(Simulator.Datagram datagram) {
    byte[] message = new byte[Completion.DATAGRAM_HEADER_BYTES + datagram.data().length];
    ByteBuffer.wrap(message)
        .putInt(6 << 28)
        .putShort((short) datagram.data().length)
        .put((byte) 17)
        .put((byte) 64)
        .putLong(datagram.source().subnetPrefix())
        .putLong(datagram.source().interfaceId())
        .putLong(datagram.destination().subnetPrefix())
        .putLong(datagram.destination().interfaceId())
        .put(datagram.data());
    return message;
  }

  void attach(Gid group) {
    if (group.subnetPrefix() >>> 56 != 0xff) {
      throw SoftFabric.invalid(group + " is not a group. A multicast GID starts with ff.");
    }
    if (groups.add(group)) {
      simulator.attach(group, SoftDevice.MULTICAST_NUMBER, receiver);
    }
  }

  void detach(Gid group) {
    if (!groups.remove(group)) {
      throw SoftFabric.invalid("The queue pair is not in " + group + ". Attach it first.");
    }
    simulator.detach(group, SoftDevice.MULTICAST_NUMBER, receiver);
  }

  void close() {
    List.copyOf(groups).forEach(this::detach);
    simulator.detach(simulator.gid(), queuePair.number(), receiver);
  }
}
