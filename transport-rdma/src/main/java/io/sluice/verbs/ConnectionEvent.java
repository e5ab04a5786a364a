package io.sluice.verbs;

import org.jspecify.annotations.Nullable;

/**
 * News from the connection manager.
 *
 * @param type what happened
 * @param endpoint the endpoint; a new one, which the handler must close or accept, for a request
 * @param listener the listener that a request came to
 * @param status the fabric's own code: 0, a negative errno or an InfiniBand reject reason
 * @param explanation the cause and the remedy in plain words, for an event that reports a failure
 * @param privateData what the peer sent with its connect, accept or reject; may be zero-padded
 * @param responderResources on a request: the READs in flight that the peer wants to issue
 * @param initiatorDepth on a request: the READs in flight that the peer will serve
 * @param destination where to send, when a datagram endpoint is established or joins a group
 */
@SuppressWarnings("ArrayRecordComponent") // Each event owns its copy; events are never compared.
public record ConnectionEvent(
    Type type,
    Endpoint endpoint,
    @Nullable Listener listener,
    int status,
    String explanation,
    byte[] privateData,
    int responderResources,
    int initiatorDepth,
    @Nullable Destination destination) {

  /** The events of {@code rdma_cm}, under their own names and in their order. */
  public enum Type {
    ADDR_RESOLVED,
    ADDR_ERROR,
    ROUTE_RESOLVED,
    ROUTE_ERROR,
    CONNECT_REQUEST,
    CONNECT_RESPONSE,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    MULTICAST_JOIN,
    MULTICAST_ERROR,
    ADDR_CHANGE,
    TIMEWAIT_EXIT
  }

  /**
   * A datagram peer or group.
   *
   * @param route what to make an {@link AddressHandle} from
   * @param queuePairNumber the queue pair to send to
   * @param queueKey the Q_Key to send with
   */
  public record Destination(AddressHandleAttributes route, int queuePairNumber, int queueKey) {}
}
