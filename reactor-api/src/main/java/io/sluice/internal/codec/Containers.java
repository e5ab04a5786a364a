package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The formats of values that hold others: a count, and then each element behind its length. */
final class Containers {
  /** A count is believed only this far. Beyond it, memory grows with the elements that are read. */
  private static final int MAX_PRESIZE = 1024;

  private Containers() {}

  static Format list(Format element) {
    return new OfCollection(element, ArrayList::new);
  }

  static Format set(Format element) {
    return new OfCollection(element, LinkedHashSet::newLinkedHashSet);
  }

  private record OfCollection(Format element, IntFunction<Collection<@Nullable Object>> factory)
      implements Format {
    @Override
    public long write(Object value, MemorySegment out, long at, long limit, int depth) {
      Collection<?> elements = (Collection<?>) value;
      int count = elements.size();
      at = Prefixed.writeCount(count, out, at, limit);
      if (elements instanceof List<?> list && list instanceof RandomAccess) {
        for (int i = 0; i < count; i++) {
          at = Prefixed.write(element, list.get(i), out, at, limit, depth);
        }
        return at;
      }
      for (Object one : elements) {
        at = Prefixed.write(element, one, out, at, limit, depth);
        count--;
      }
      requireUnchanged(count);
      return at;
    }

    @Override
    public Object read(MemorySegment in, long at, long end, int depth) {
      int count = Prefixed.readCount(in, at, end);
      at += Prefixed.prefixBytes(count);
      Collection<@Nullable Object> elements = factory.apply(Math.min(count, MAX_PRESIZE));
      for (int i = 0; i < count; i++) {
        int length = Prefixed.elementLength(in, at, end);
        elements.add(Prefixed.read(element, in, at, length, depth));
        at = Prefixed.next(at, length);
      }
      requireWhole(at == end, elements.size() == count);
      return elements;
    }

    @Override
    public Object absent() {
      return factory.apply(0);
    }
  }

  /** Each key is followed by its value. */
  record OfMap(Format key, Format value) implements Format {
    @Override
    public long write(Object map, MemorySegment out, long at, long limit, int depth) {
      int count = ((Map<?, ?>) map).size();
      at = Prefixed.writeCount(count, out, at, limit);
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
        at = Prefixed.write(key, entry.getKey(), out, at, limit, depth);
        at = Prefixed.write(value, entry.getValue(), out, at, limit, depth);
        count--;
      }
      requireUnchanged(count);
      return at;
    }

    @Override
    public Object read(MemorySegment in, long at, long end, int depth) {
      int count = Prefixed.readCount(in, at, end);
      at += Prefixed.prefixBytes(count);
      Map<@Nullable Object, @Nullable Object> map =
          LinkedHashMap.newLinkedHashMap(Math.min(count, MAX_PRESIZE));
      for (int i = 0; i < count; i++) {
        int keyLength = Prefixed.elementLength(in, at, end);
        long valueAt = Prefixed.next(at, keyLength);
        int valueLength = Prefixed.elementLength(in, valueAt, end);
        map.put(
            Prefixed.read(key, in, at, keyLength, depth),
            Prefixed.read(value, in, valueAt, valueLength, depth));
        at = Prefixed.next(valueAt, valueLength);
      }
      requireWhole(at == end, map.size() == count);
      return map;
    }

    @Override
    public Object absent() {
      return new LinkedHashMap<>();
    }
  }

  /** An array of objects lies as a list does. */
  record OfArray(Class<?> component, Format element) implements Format {
    @Override
    public long write(Object value, MemorySegment out, long at, long limit, int depth) {
      Object[] array = (Object[]) value;
      at = Prefixed.writeCount(array.length, out, at, limit);
      for (Object one : array) {
        at = Prefixed.write(element, one, out, at, limit, depth);
      }
      return at;
    }

    @Override
    public Object read(MemorySegment in, long at, long end, int depth) {
      int count = Prefixed.readCount(in, at, end);
      at += Prefixed.prefixBytes(count);
      @Nullable Object[] array =
          (Object[]) Array.newInstance(component, Math.min(count, MAX_PRESIZE));
      for (int i = 0; i < count; i++) {
        if (i == array.length) {
          array = Arrays.copyOf(array, (int) Math.min(count, 2L * i));
        }
        int length = Prefixed.elementLength(in, at, end);
        array[i] = Prefixed.read(element, in, at, length, depth);
        at = Prefixed.next(at, length);
      }
      requireWhole(at == end, true);
      return array;
    }

    @Override
    public Object absent() {
      return Array.newInstance(component, 0);
    }
  }

  /** It needs no count: it is no bytes, or one element. */
  record OfOptional(Format element) implements Format {
    @Override
    public long write(Object value, MemorySegment out, long at, long limit, int depth) {
      Optional<?> optional = (Optional<?>) value;
      return optional.isEmpty()
          ? at
          : Prefixed.write(element, optional.get(), out, at, limit, depth);
    }

    @Override
    public Object read(MemorySegment in, long at, long end, int depth) {
      if (at == end) {
        return Optional.empty();
      }
      int length = Prefixed.elementLength(in, at, end);
      requireWhole(Prefixed.next(at, length) == end, true);
      return Optional.ofNullable(Prefixed.read(element, in, at, length, depth));
    }

    @Override
    public Object absent() {
      return Optional.empty();
    }
  }

  private static void requireUnchanged(int unwritten) {
    if (unwritten != 0) {
      throw new ConcurrentModificationException("a collection changed while it was encoded");
    }
  }

  private static void requireWhole(boolean usedAllBytes, boolean keptAllElements) {
    if (!usedAllBytes) {
      throw new IllegalArgumentException("a collection has bytes after its last element");
    }
    if (!keptAllElements) {
      throw new IllegalArgumentException("a set or a map has the same key twice");
    }
  }
}
