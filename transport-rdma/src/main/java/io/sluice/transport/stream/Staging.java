package io.sluice.transport.stream;

import io.sluice.transport.Meter;
import io.sluice.transport.Meters;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A buffer for one message that is larger than a slot. It exists only while such messages flow. */
final class Staging {
  private final Meters meters;
  private @Nullable Arena arena;
  private MemorySegment memory = MemorySegment.NULL;
  private boolean usedSinceTrim;

  Staging(Meters meters) {
    this.meters = meters;
  }

  /** A buffer of at least {@code bytes}, with undefined contents. */
  @SuppressWarnings("MustBeClosedChecker") // Closed in free.
  MemorySegment allocate(int bytes) {
    if (memory.byteSize() < bytes) {
      free();
      arena = Arena.ofConfined();
      memory = arena.allocate(bytes, 64);
      meters.add(Meter.STAGING_BYTES, bytes);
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
