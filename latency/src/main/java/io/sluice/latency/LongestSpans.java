package io.sluice.latency;

import java.util.List;
import java.util.stream.IntStream;

/** Keeps the longest of the time spans offered to it, in fixed space: a min-heap by length. */
final class LongestSpans {
  private final long[] starts;
  private final long[] lengths;
  private int size;

  LongestSpans(int capacity) {
    starts = new long[capacity];
    lengths = new long[capacity];
  }

  void offer(long start, long length) {
    int at;
    if (size < lengths.length) {
      for (at = size++; at > 0 && lengths[(at - 1) / 2] > length; at = (at - 1) / 2) {
        move((at - 1) / 2, at);
      }
    } else if (length > lengths[0]) {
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
      return;
    }
    starts[at] = start;
    lengths[at] = length;
  }

  private void move(int from, int to) {
    starts[to] = starts[from];
    lengths[to] = lengths[from];
  }

  void clear() {
    size = 0;
  }

  List<Stall> as(Cause cause) {
    return IntStream.range(0, size)
        .mapToObj(i -> new Stall(cause, false, starts[i], starts[i] + lengths[i]))
        .toList();
  }
}
