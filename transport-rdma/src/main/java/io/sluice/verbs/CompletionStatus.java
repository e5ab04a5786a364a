package io.sluice.verbs;

/**
 * How a work request ended: the values of {@code ibv_wc_status}, under their own names and in their
 * order.
 */
public enum CompletionStatus {
  SUCCESS("the request succeeded"),
  LOC_LEN_ERR("the message was longer than its receive or than the port allows"),
  LOC_QP_OP_ERR("the request did not suit the queue pair's type or limits"),
  LOC_EEC_OP_ERR("the request did not suit its end-to-end context"),
  LOC_PROT_ERR("a local buffer was not registered in this domain with the rights needed"),
  WR_FLUSH_ERR("the queue pair had already failed or disconnected"),
  MW_BIND_ERR("the window could not be bound to that range with those rights"),
  BAD_RESP_ERR("the peer answered with an unexpected packet"),
  LOC_ACCESS_ERR("the peer's write with immediate was refused by local protection"),
  REM_INV_REQ_ERR("the peer found the request invalid, as when its receive is too small"),
  REM_ACCESS_ERR(
      "the peer refused the access: a wrong or revoked key, a range out of bounds, or a missing right"),
  REM_OP_ERR("the peer could not carry out the request, as when its receive names bad memory"),
  RETRY_EXC_ERR("the peer did not answer: it is down, or the path to it is"),
  RNR_RETRY_EXC_ERR("the peer had no receive posted"),
  LOC_RDD_VIOL_ERR("the reliable datagram domains of the queue pair and its context differ"),
  REM_INV_RD_REQ_ERR("the peer found a reliable datagram invalid"),
  REM_ABORT_ERR("the peer abandoned the operation"),
  INV_EECN_ERR("the end-to-end context number was invalid"),
  INV_EEC_STATE_ERR("the end-to-end context was in the wrong state"),
  FATAL_ERR("the device failed"),
  RESP_TIMEOUT_ERR("a management response did not arrive in time"),
  GENERAL_ERR("the device reported an error of no known kind; see the vendor error"),
  TM_ERR("tag matching failed"),
  TM_RNDV_INCOMPLETE("a tag-matching rendezvous must be finished in software");

  private final String explanation;

  CompletionStatus(String explanation) {
    this.explanation = explanation;
  }

  /** What it means, in plain words. */
  public String explanation() {
    return explanation;
  }
}
