package io.sluice.verbs;

/** Room for one incoming message, made by {@link ReceiveBatch#receive}. */
public final class ReceiveRequest extends WorkRequest {
  ReceiveRequest(int maxBuffers) {
    super(maxBuffers);
  }

  /** Adds a buffer to scatter into. */
  public ReceiveRequest buffer(MemoryRegion region, long offset, int length) {
    add(region, offset, length);
    return this;
  }
}
