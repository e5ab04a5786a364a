package io.sluice.netty;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Shows part of a link's slots as a {@link ByteBuffer}, the same one each time. */
final class SlotView {
  private @Nullable MemorySegment viewed;
  private ByteBuffer view = ByteBuffer.allocate(0);

  // Segments of different sizes are equal if they start at one address.
  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  ByteBuffer of(MemorySegment memory, long offset, int length) {
    if (memory != viewed) {
      viewed = memory;
      view = memory.asByteBuffer();
    }
    return view.limit((int) offset + length).position((int) offset);
  }
}
