package io.sluice.verbs;

/**
 * A change of state outside any work request.
 *
 * @param type what happened
 * @param source the {@link QueuePair}, {@link CompletionQueue} or {@link SharedReceiveQueue} that
 *     it happened to, or else the {@link Device}
 * @param port the port, for a port's event; otherwise 0
 */
public record AsyncEvent(Type type, Object source, int port) {
  /** The events of {@code ibv_event_type}, under their own names and in their order. */
  public enum Type {
    CQ_ERR,
    QP_FATAL,
    QP_REQ_ERR,
    QP_ACCESS_ERR,
    COMM_EST,
    SQ_DRAINED,
    PATH_MIG,
    PATH_MIG_ERR,
    DEVICE_FATAL,
    PORT_ACTIVE,
    PORT_ERR,
    LID_CHANGE,
    PKEY_CHANGE,
    SM_CHANGE,
    SRQ_ERR,
    SRQ_LIMIT_REACHED,
    QP_LAST_WQE_REACHED,
    CLIENT_REREGISTER,
    GID_CHANGE,
    WQ_FATAL
  }
}
