package io.sluice.latency;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps the longest of the time spans offered to it, in fixed space: a min-heap by length. */
final class LongestSpans {
  static final int NOT_KEPT = -1;

  interface Mapper<T> {
    T apply(int slot, long start, long end);
  }

  private final long[] lengths;
  private final int[] slots;
  private final long[] startsBySlot;
  private int size;

  LongestSpans(int capacity) {
    lengths = new long[capacity];
    slots = new int[capacity];
    startsBySlot = new long[capacity];
  }

  /**
   * Returns {@link #NOT_KEPT}, or the span's slot: an index below the capacity that is its own for
   * as long as it is kept, so that the caller can store more about it.
   */
  int offer(long start, long length) {
    int slot;
    int at;
    if (size < lengths.length) {
      slot = size;
      for (at = size++; at > 0 && lengths[(at - 1) / 2] > length; at = (at - 1) / 2) {
        move((at - 1) / 2, at);
      }
    } else if (length > lengths[0]) {
      slot = slots[0];
      at = 0;
      for (int child = 1; child < size; child = 2 * at + 1) {
        if (child + 1 < size && lengths[child + 1] < lengths[child]) {
          child++;
        }
        if (lengths[child] >= length) {
          break;
        }
        move(child, at);
        at = child;
      }
    } else {
      return NOT_KEPT;
    }
    lengths[at] = length;
    slots[at] = slot;
    startsBySlot[slot] = start;
    return slot;
  }

  private void move(int from, int to) {
    slots[to] = slots[from];
    lengths[to] = lengths[from];
  }

  void clear() {
    size = 0;
  }

  List<Stall> as(Cause cause) {
    return map((_, start, end) -> new Stall(cause, false, start, end)).toList();
  }

  <T> Stream<T> map(Mapper<T> mapper) {
    return IntStream.range(0, size)
        .mapToObj(
            at -> {
              long start = startsBySlot[slots[at]];
              return mapper.apply(slots[at], start, start + lengths[at]);
            });
  }
}
