package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one Java type lie in a record codec's message. A value is always told where it
 * ends, so there is no cursor to allocate. {@code depth} counts the records around the value.
 */
interface Format {
  /**
   * Writes at {@code at}, and returns where the value ends. What would pass {@code limit} is only
   * counted, so that one pass also measures a message that does not fit.
   */
  long write(Object value, MemorySegment out, long at, long limit, int depth);

  /** Reads the value that lies from {@code at} to {@code end}. */
  Object read(MemorySegment in, long at, long end, int depth);

  /** The value of a field that an older writer does not have. */
  default @Nullable Object absent() {
    return null;
  }

  /** A quick lower bound on the value's length, which spares moving it behind a long prefix. */
  default long minLength(Object value) {
    return 0;
  }
}
