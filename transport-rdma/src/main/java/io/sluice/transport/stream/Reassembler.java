package io.sluice.transport.stream;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.transport.Meters;
import io.sluice.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** Puts the peer's one chunked message back together. */
final class Reassembler {
  private final Staging staging;

  private final int maxMessageBytes;
  private @Nullable Stream owner;
  private int length;
  private int received;

  Reassembler(int maxMessageBytes, Meters meters) {
    this.maxMessageBytes = maxMessageBytes;

    staging = new Staging(maxMessageBytes, meters);
  }

  private boolean inProgress() {
    // A sender abandons a message when its stream is cancelled.
    return owner != null && owner.isReceiving();
  }

  /** Refuses any other frame that would overtake the rest of the stream's message. */
  void requireWhole(Stream stream) {
    if (owner != null && stream.equals(owner) && inProgress()) {
      throw TransportException.violation("went on before the end of a chunked message");
    }
  }

  /**
   * Takes a chunk, and returns the length of the {@link #message} if that is now whole, or else 0.
   */
  int add(Stream stream, SegmentBuffer slot, int offset, int payload) {
    int total = slot.getInt(offset);
    int position = slot.getInt(offset + Integer.BYTES);
    int bytes = payload - Frames.CHUNK_BYTES;
    if (!inProgress()) {
      if (total <= 0 || total > maxMessageBytes || !stream.hasDemand()) {
        throw TransportException.violation(
            "began a message of " + total + " bytes that was too large or not requested");
      }
      staging.allocate(total);
      owner = stream;
      length = total;
      received = 0;
    }
    if (!stream.equals(owner)
        || total != length
        || position != received
        || bytes == 0
        || bytes > length - received) {
      throw TransportException.violation("sent a chunk that does not continue its message");
    }
    staging.buffer().putBytes(received, slot, offset + Frames.CHUNK_BYTES, bytes);
    received += bytes;
    if (received < length) {
      return 0;
    }
    owner = null;
    return length;
  }

  SegmentBuffer message() {
    return staging.buffer();
  }

  void trim() {
    if (!inProgress()) {
      staging.trim();
    }
  }

  void free() {
    staging.free();
  }
}
