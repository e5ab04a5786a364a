package io.sluice.verbs;

/** The states of {@code ibv_qp_state}, in its order. */
public enum QueuePairState {
  RESET,
  INIT,
  READY_TO_RECEIVE,
  READY_TO_SEND,
  SEND_QUEUE_DRAINED,
  SEND_QUEUE_ERROR,
  ERROR
}
