package io.sluice.transport.link;

import io.sluice.transport.TransportException;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.Operation;
import org.jspecify.annotations.Nullable;

/**
 * One READ, WRITE, atomic or unframed SEND, from the moment it is asked for until the device lets
 * go of it.
 */
public abstract class Transfer {
  final Operation operation;
  final long remoteAddress;
  final int remoteKey;
  @Nullable MemoryRegion region;
  long offset;
  long length;
  long operand;
  long swap;
  int immediate;

  long queuedBytes;
  int requestsInFlight;
  boolean allQueued;
  boolean awaitsBuffer;
  volatile boolean cancelled;
  @Nullable TransportException failure;

  protected Transfer(Operation operation, long remoteAddress, int remoteKey) {
    this.operation = operation;
    this.remoteAddress = remoteAddress;
    this.remoteKey = remoteKey;
  }

  /** Holds it, and so all behind it, until {@link #buffer} or {@link #refuse}. */
  public final void awaitBuffer() {
    awaitsBuffer = true;
  }

  /** Has it end with this failure, in its turn. */
  public final void refuse(TransportException why) {
    awaitsBuffer = false;
    failure = why;
  }

  public final void buffer(MemoryRegion local, long localOffset, long bytes) {
    awaitsBuffer = false;
    region = local;
    offset = localOffset;
    length = bytes;
  }

  public final void operands(long expectedOrAddend, long update) {
    operand = expectedOrAddend;
    swap = update;
  }

  public final void immediate(int value) {
    immediate = value;
  }

  public final boolean isCancelled() {
    return cancelled;
  }

  /**
   * Any thread. Posts no more of it. It still ends through {@link #onEnd}, once nothing of it is in
   * flight.
   */
  public final void cancel() {
    cancelled = true;
  }

  /** All of it is in the send queue, so anything posted from now on arrives after it. */
  protected void onPosted() {}

  /**
   * Called once, when the device can no longer reach the buffer. An atomic's old value is {@code
   * result}.
   */
  protected abstract void onEnd(long result, @Nullable TransportException failed);
}
