package io.sluice.verbs;

/** What a successful completion reports ({@code ibv_wc_opcode}). */
public enum CompletionKind {
  SEND("a message was delivered to the peer's receive, or a datagram left"),
  WRITE("bytes were placed in the peer's memory"),
  READ("bytes were fetched from the peer's memory"),
  COMPARE_AND_SWAP("a compare-and-swap ran in the peer's memory"),
  FETCH_AND_ADD("a fetch-and-add ran in the peer's memory"),
  BIND_WINDOW("a memory window was bound"),
  LOCAL_INVALIDATE("a local key was revoked"),
  RECEIVE("a message arrived"),
  RECEIVE_WRITE_IMMEDIATE("the peer wrote to local memory and sent an immediate"),
  OTHER("an operation that this binding cannot post, such as segmentation offload or tag matching");

  private final String explanation;

  CompletionKind(String explanation) {
    this.explanation = explanation;
  }

  /** What it means, in plain words. */
  public String explanation() {
    return explanation;
  }
}
