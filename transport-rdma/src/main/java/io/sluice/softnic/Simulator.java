package io.sluice.softnic;

import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.verbs.Address;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Gid;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a simulated network adds to a NIC: faults, a subnet, and stepping by any thread. A NIC that
 * has one takes its lock around every verb.
 */
public interface Simulator {
  /** A chosen end for a request. */
  record Fault(CompletionStatus status, int vendorError) {}

  /** One unreliable message. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Datagram(
      Gid source,
      int sourceNumber,
      Gid destination,
      int destinationNumber,
      int queueKey,
      int flags,
      int immediate,
      byte[] data) {}

  /** The monitor that guards every NIC on the network. */
  Object lock();

  /** Delivers whatever a verb has made due. */
  void settle();

  /** The failure chosen for this call, if any. */
  @Nullable VerbsException onCall(Verb verb);

  /** Sees a request that was taken, and returns the end chosen for it, if any. */
  @Nullable Fault onPost(int queuePairNumber, WorkRequest request);

  /** Whether completions of sends, or else of receives, must go through {@link #defer}. */
  boolean defers(boolean sends);

  /** Runs {@code report} later, in order with the others of its kind. */
  void defer(boolean sends, Runnable report);

  void onReceiverNotReady();

  void onOverrun();

  /** The address by which peers name {@code memory}. */
  long addressOf(MemorySegment memory);

  /** The NIC's own identifier. */
  Gid gid();

  /** The identifier of the NIC at the other end of {@code circuit}, or else at {@code address}. */
  Gid peerOf(Address address, @Nullable Circuit circuit);

  /** A circuit to the queue pair that names this one in return. */
  Circuit pair(int number, Gid peer, int peerNumber, PacketHandler handler);

  /** Gives {@code receiver} the datagrams for a port's or a group's queue pair number. */
  void attach(Gid destination, int number, Consumer<Datagram> receiver);

  void detach(Gid destination, int number, Consumer<Datagram> receiver);

  void send(Datagram datagram);
}
