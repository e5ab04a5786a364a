package io.sluice.verbs;

import java.util.Optional;

/**
 * One end of a connection, as the connection manager sees it (an {@code rdma_cm_id}). Endpoints are
 * compared by identity. Close the queue pair first; no event follows {@link #close}.
 */
public interface Endpoint extends AutoCloseable {
  /** The device that reaches the peer: known once the address is resolved or the request is in. */
  Device device();

  /** This end's address. */
  Address localAddress();

  /** The peer's address. On {@code shm} and {@code sim}, both ends report the listener's. */
  Address peerAddress();

  /** The route to the peer, on a resolved InfiniBand or RoCE endpoint. */
  Optional<PathRecord> path();

  /** Creates this endpoint's queue pair, ready for receives. Connecting makes it ready to send. */
  QueuePair createQueuePair(ProtectionDomain domain, QueuePairSpec spec);

  /** Asks to connect. {@link ConnectionEvent.Type#ESTABLISHED} or an error event follows. */
  void connect(ConnectParameters parameters);

  /** Accepts a request. Data can arrive before {@link ConnectionEvent.Type#ESTABLISHED}. */
  void accept(ConnectParameters parameters);

  /**
   * Refuses a request. The peer gets {@code privateData} as the reason, even if this end closes at
   * once.
   */
  void reject(byte[] privateData);

  /**
   * Ends the connection and fails the queue pair, which flushes its work where the device does.
   * Both ends get {@link ConnectionEvent.Type#DISCONNECTED}. Does nothing if not connected.
   */
  void disconnect();

  /** Joins a datagram endpoint to a group. {@link ConnectionEvent.Type#MULTICAST_JOIN} follows. */
  void joinMulticast(Address group);

  /** Leaves a group. */
  void leaveMulticast(Address group);

  /**
   * Gives up an incoming endpoint that has no queue pair yet, for another thread to {@link
   * Fabric#adopt}.
   */
  Detached detach();

  /**
   * Keeps its events back, so that another thread can use or close it where the fabric {@linkplain
   * Fabric#hasSlowVerbs has slow verbs}.
   */
  default void holdEvents() {}

  /**
   * Cuts short a {@link #connect} in which another thread waits, as it can on siw. It then throws.
   */
  default void abortConnect() {}

  /** Lets its events come again, once that thread is done. None is lost. */
  default void releaseEvents() {}

  @Override
  void close();

  /** An incoming endpoint between two fabrics. It may cross threads. */
  interface Detached {
    /** Drops the request when no fabric will adopt it. */
    void discard();
  }
}
