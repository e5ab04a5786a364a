package io.sluice.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.Map;

/** A variant's tag, then the variant. */
final class SealedFormat implements Format {
  private record Variant(int tag, Format format) {}

  private final IdentityHashMap<Class<?>, Variant> byClass = new IdentityHashMap<>();
  private final Tags<Format> byTag;

  SealedFormat(Class<?> type, Map<Class<?>, Format> variants) {
    variants.forEach(
        (variant, format) ->
            byClass.put(variant, new Variant(Tags.of(variant.getSimpleName()), format)));
    byTag =
        new Tags<>(
            type,
            variants.entrySet().stream()
                .map(variant -> Map.entry(variant.getKey().getSimpleName(), variant.getValue()))
                .toList());
  }

  @Override
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    Class<?> type =
        value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
    Variant variant = requireNonNull(byClass.get(type), "a value is not of its field's type");
    long start = Primitives.write(variant.tag(), out, at, limit);
    return variant.format().write(value, out, start, limit, depth);
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    return byTag.read(in, at, end).read(in, at + Integer.BYTES, end, depth);
  }
}
