package io.sluice.transport.stream;

import io.sluice.transport.Meter;
import io.sluice.transport.Meters;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A buffer for one message that is larger than a slot. It exists only while such messages flow. */
final class Staging {
  private final Meters meters;
  private final int maxBytes;
  private @Nullable Arena arena;
  private MemorySegment memory = MemorySegment.NULL;
  private boolean usedSinceTrim;

  Staging(int maxBytes, Meters meters) {
    this.maxBytes = maxBytes;
    this.meters = meters;
  }

  /** A buffer of at least {@code bytes}, with undefined contents. */
  @SuppressWarnings("MustBeClosedChecker") // Closed in free.
  MemorySegment allocate(int bytes) {
    if (memory.byteSize() < bytes) {
      // Doubling, since each new buffer is zeroed on the poller and a peer chooses the sizes.
      long capacity = Math.max(bytes, Math.min(2 * memory.byteSize(), maxBytes));
      free();
      arena = Arena.ofConfined();
      memory = arena.allocate(capacity, 64);
      meters.add(Meter.STAGING_BYTES, capacity);
    }
    return memory();
  }

  MemorySegment memory() {
    usedSinceTrim = true;
    return memory;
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
      meters.add(Meter.STAGING_BYTES, -memory.byteSize());
      arena.close();
      arena = null;
      memory = MemorySegment.NULL;
    }
  }
}
