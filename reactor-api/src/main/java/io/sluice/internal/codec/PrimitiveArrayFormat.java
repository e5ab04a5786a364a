package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;

/** The elements end to end. Their number follows from the length. */
record PrimitiveArrayFormat(ValueLayout element) implements Format {
  @Override
  public long write(Object array, MemorySegment out, long at, long limit, int depth) {
    long end = at + minLength(array);
    if (end > limit) {
      return end;
    }
    // The JDK copies every other kind of array in bulk.
    if (array instanceof boolean[] flags) {
      for (int i = 0; i < flags.length; i++) {
        Primitives.write(flags[i], out, at + i, limit);
      }
    } else {
      MemorySegment.copy(array, 0, out, element, at, Array.getLength(array));
    }
    return end;
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    int count = (int) ((end - at) / element.byteSize());
    BuiltInCodecs.requireLength((int) (end - at), count * (int) element.byteSize());
    Object array = Array.newInstance(element.carrier(), count);
    if (array instanceof boolean[] flags) {
      for (int i = 0; i < count; i++) {
        flags[i] = Primitives.readBoolean(in, at + i, end);
      }
    } else {
      MemorySegment.copy(in, element, at, array, 0, count);
    }
    return array;
  }

  @Override
  public Object absent() {
    return Array.newInstance(element.carrier(), 0);
  }

  @Override
  public long minLength(Object array) {
    return Array.getLength(array) * element.byteSize();
  }
}
