package io.sluice.internal.topic;

import io.sluice.Codec;
import io.sluice.internal.Failures;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.transport.TransportException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;

/** Encodes messages into arrays, on any number of threads at once. */
final class HeapEncoder<T> {
  private static final int FIRST_SCRATCH_BYTES = 1024;
  private static final int MAX_SPARE_SCRATCHES = 16;

  private final Codec<T> codec;
  // Native, like the slots, so that the JIT sees one kind of segment in a codec.
  private final AtomicReferenceArray<@Nullable MemorySegment> spare =
      new AtomicReferenceArray<>(MAX_SPARE_SCRATCHES);

  HeapEncoder(Codec<T> codec) {
    this.codec = codec;
  }

  byte[] encode(T message) {
    try {
      MemorySegment scratch = borrow();
      int length = codec.encode(message, scratch, 0, (int) scratch.byteSize());
      while (length > scratch.byteSize()) {
        scratch = Arena.ofAuto().allocate(Math.min(2L * length, Integer.MAX_VALUE));
        length = codec.encode(message, scratch, 0, (int) scratch.byteSize());
      }
      byte[] bytes = Codec.bytes().decode(scratch, 0, length);
      giveBack(scratch);
      return bytes;
    } catch (Throwable thrown) {
      new CodecEncoder<>(codec).discard(message, Context.empty());
      throw Failures.from(TransportException.codecFailed("encode", thrown));
    }
  }

  private MemorySegment borrow() {
    for (int i = 0; i < MAX_SPARE_SCRATCHES; i++) {
      MemorySegment scratch = spare.get(i);
      if (scratch != null && spare.compareAndSet(i, scratch, null)) {
        return scratch;
      }
    }
    return Arena.ofAuto().allocate(FIRST_SCRATCH_BYTES);
  }

  private void giveBack(MemorySegment scratch) {
    for (int i = 0; i < MAX_SPARE_SCRATCHES; i++) {
      if (spare.compareAndSet(i, null, scratch)) {
        return;
      }
    }
  }
}
