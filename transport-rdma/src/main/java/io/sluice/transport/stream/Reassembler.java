package io.sluice.transport.stream;

import io.sluice.transport.LittleEndian;
import io.sluice.transport.Meters;
import io.sluice.transport.TransportException;
import java.lang.foreign.MemorySegment;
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
    return owner != null && !owner.is(Stream.INPUT_ENDED);
  }

  /** Refuses any other frame that would overtake the rest of the stream's message. */
  void requireWhole(Stream stream) {
    if (stream.equals(owner)) {
      throw TransportException.violation("went on before the end of a chunked message");
    }
  }

  /**
   * Delivers the message if this chunk ends it, and then returns its length; otherwise returns -1.
   */
  int onChunk(Stream stream, MemorySegment memory, long offset, int payload) {
    int total = memory.get(LittleEndian.INT, offset);
    int position = memory.get(LittleEndian.INT, offset + Integer.BYTES);
    int bytes = payload - Frames.CHUNK_BYTES;
    if (!inProgress()) {
      if (total <= 0 || total > maxMessageBytes || stream.demand == 0) {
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
    MemorySegment.copy(memory, offset + Frames.CHUNK_BYTES, staging.memory(), received, bytes);
    received += bytes;
    if (received < length) {
      return -1;
    }
    owner = null;
    stream.deliver(staging.memory(), 0, length);
    return length;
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
