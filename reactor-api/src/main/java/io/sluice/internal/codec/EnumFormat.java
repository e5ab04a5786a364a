package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A constant's tag. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record EnumFormat(int[] tagByOrdinal, Tags<Object> constants) implements Format {
  static EnumFormat of(Class<?> type) {
    List<Map.Entry<String, Object>> named =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> Map.<String, Object>entry(((Enum<?>) constant).name(), constant))
            .toList();
    return new EnumFormat(
        named.stream().map(Map.Entry::getKey).mapToInt(Tags::of).toArray(),
        new Tags<>(type, named));
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // It does not leave this process.
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    return Primitives.write(tagByOrdinal[((Enum<?>) value).ordinal()], out, at, limit);
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    BuiltInCodecs.requireLength((int) (end - at), Integer.BYTES);
    return constants.read(in, at, end);
  }
}
