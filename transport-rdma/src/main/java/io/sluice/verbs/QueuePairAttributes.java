package io.sluice.verbs;

import java.util.Set;

/**
 * A queue pair's settings ({@code ibv_qp_attr}). {@link QueuePair#modify} applies those that the
 * step to a state needs.
 *
 * @param port the local port
 * @param partitionKeyIndex the row of the P_Key table
 * @param queueKey the Q_Key of a datagram queue pair
 * @param access the remote operations that the peer may run
 * @param route how to reach the peer
 * @param pathMtuBytes 256, 512, 1024, 2048 or 4096
 * @param peerNumber the peer's queue pair
 * @param receiveSequence the first packet sequence number expected
 * @param sendSequence the first packet sequence number sent
 * @param responderResources READs and atomics that the peer may have in flight
 * @param initiatorDepth READs and atomics that this end may have in flight
 * @param minRnrTimer the code of the delay that the peer is told when no receive is posted
 * @param timeout silence before a resend, as 4.096 µs times two to this power
 * @param retryCount resends after silence
 * @param rnrRetryCount resends when the peer has no receive; 7 is for ever
 */
public record QueuePairAttributes(
    int port,
    int partitionKeyIndex,
    int queueKey,
    Set<Access> access,
    AddressHandleAttributes route,
    int pathMtuBytes,
    int peerNumber,
    int receiveSequence,
    int sendSequence,
    int responderResources,
    int initiatorDepth,
    int minRnrTimer,
    int timeout,
    int retryCount,
    int rnrRetryCount) {

  /** Copies the rights. */
  public QueuePairAttributes {
    access = Set.copyOf(access);
  }

  /**
   * Usual settings for a reliable connection to queue pair {@code peerNumber}, with every remote
   * right.
   */
  public static QueuePairAttributes reliable(AddressHandleAttributes route, int peerNumber) {
    Set<Access> remote = Set.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);
    return new QueuePairAttributes(
        route.port(), 0, 0, remote, route, 1024, peerNumber, 0, 0, 4, 4, 12, 14, 6, 0);
  }

  /** The settings of a datagram queue pair. */
  public static QueuePairAttributes datagram(int port, int queueKey) {
    AddressHandleAttributes nowhere = new AddressHandleAttributes(port, 0, 0, 0, 0, null);
    return new QueuePairAttributes(
        port, 0, queueKey, Set.of(), nowhere, 1024, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }
}
