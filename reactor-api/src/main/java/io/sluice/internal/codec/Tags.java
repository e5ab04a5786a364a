package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.zip.CRC32;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * An enum's constants or a sealed type's variants, by the CRC-32 of their names. Unlike an ordinal,
 * that keeps its meaning when they are reordered, added or removed.
 */
final class Tags<T> {
  private final String owner;
  private final Int2ObjectHashMap<T> byTag = new Int2ObjectHashMap<>();

  Tags(Class<?> owner, Iterable<Map.Entry<String, T>> named) {
    this.owner = owner.getSimpleName();
    for (Map.Entry<String, T> one : named) {
      if (byTag.put(of(one.getKey()), one.getValue()) != null) {
        throw new IllegalArgumentException(
            "%s has two names with the tag of %s. Rename one."
                .formatted(owner.getName(), one.getKey()));
      }
    }
  }

  static int of(String name) {
    CRC32 crc = new CRC32();
    crc.update(name.getBytes(StandardCharsets.UTF_8));
    return (int) crc.getValue();
  }

  T read(MemorySegment in, long at, long end) {
    int tag = Primitives.readInt(in, at, end);
    T found = at < end ? byTag.get(tag) : null;
    if (found == null) {
      throw unknown(tag);
    }
    return found;
  }

  private IllegalArgumentException unknown(int tag) {
    return new IllegalArgumentException(
        "%s has no constant or variant with the tag %08x; the writer's version of it may be newer"
            .formatted(owner, tag));
  }
}
