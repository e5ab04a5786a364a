package io.sluice.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Shows part of a link's slots as a {@link ByteBuf}, the same one each time. Netty copies between
 * two of those with no garbage.
 */
final class SlotView {
  private @Nullable MemorySegment viewed;
  private ByteBuf view = Unpooled.EMPTY_BUFFER;

  // Segments of different sizes are equal if they start at one address.
  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  ByteBuf of(MemorySegment memory, long offset, int length) {
    if (memory != viewed) {
      viewed = memory;
      view = Unpooled.wrappedBuffer(memory.asByteBuffer());
    }
    return view.setIndex((int) offset, (int) offset + length);
  }
}
