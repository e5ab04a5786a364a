package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/** UTF-8. ASCII that has room to spare is written with no array in between. */
record StringFormat() implements Format {
  private static final int MAX_BYTES_PER_CHAR = 3;
  private static final int SCRATCH_BYTES = 1024;

  /** A string can be made only from an array, of which it takes its own copy. */
  private static final ThreadLocal<byte[]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[SCRATCH_BYTES]);

  @Override
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    String text = (String) value;
    long maxEnd = at + (long) MAX_BYTES_PER_CHAR * text.length();
    if (maxEnd >= limit || text.indexOf(0) >= 0) {
      return writeThroughArray(text, out, at, limit);
    }
    // This copies in bulk, but tells the length only by a terminator, which is not sent.
    out.setString(at, text);
    long end = at + text.length();
    while (out.get(ValueLayout.JAVA_BYTE, end) != 0 && end < maxEnd) {
      end++;
    }
    return end;
  }

  private static long writeThroughArray(String text, MemorySegment out, long at, long limit) {
    return Primitives.write(text.getBytes(StandardCharsets.UTF_8), out, at, limit);
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    int length = (int) (end - at);
    byte[] bytes = length <= SCRATCH_BYTES ? SCRATCH.get() : new byte[length];
    MemorySegment.copy(in, ValueLayout.JAVA_BYTE, at, bytes, 0, length);
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
  }

  @Override
  public long minLength(Object value) {
    return ((String) value).length();
  }
}
