package io.sluice.transport.stream;

import io.sluice.buffer.MappedArena;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.transport.Meters;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** A buffer for one message that is larger than a slot. It exists only while such messages flow. */
final class Staging {

  private final Meters meters;
  private final int maxBytes;
  private @Nullable Arena arena;
  private SegmentBuffer buffer = SegmentBuffer.EMPTY;
  private boolean usedSinceTrim;

  Staging(int maxBytes, Meters meters) {
    this.maxBytes = maxBytes;
    this.meters = meters;
  }

  /** A buffer of at least {@code bytes}, with undefined contents. */
  SegmentBuffer allocate(int bytes) {
    if (buffer.segment().byteSize() < bytes) {
      // Doubling, since each new buffer is zeroed on the poller and a peer chooses the sizes.
      long capacity = Math.max(bytes, Math.min(2 * buffer.segment().byteSize(), maxBytes));
      free();
      arena = MappedArena.ofConfined();
      buffer = new SegmentBuffer(arena.allocate(capacity, 64));
      meters.addStagingBytes(capacity);
    }
    return buffer();
  }

  SegmentBuffer buffer() {
    usedSinceTrim = true;
    return buffer;
  }

  /** The size of the largest recent message, or up to twice that. */
  long capacity() {
    return buffer.segment().byteSize();
  }

  /** Frees the buffer if it has not been used since the last call. */
  void trim() {
    if (!usedSinceTrim) {
      free();
    }
    usedSinceTrim = false;
  }

  void free() {
    if (arena != null) {
      meters.addStagingBytes(-buffer.segment().byteSize());
      buffer.invalidate();
      arena.close();
      arena = null;
      buffer = SegmentBuffer.EMPTY;
    }
  }
}
