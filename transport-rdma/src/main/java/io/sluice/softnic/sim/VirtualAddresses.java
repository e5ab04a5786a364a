package io.sluice.softnic.sim;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Addresses for registered memory that are the same in every run. Parts of one allocation that
 * touch stay neighbours, and each address keeps its place within 8 bytes, which atomics depend on.
 */
final class VirtualAddresses {
  private static final long SPACING = 1L << 36;

  private record Span(long start, long end, long shift) {}

  private final Map<MemorySegment.Scope, List<Span>> spans = new WeakHashMap<>();
  private long next = SPACING;

  long of(MemorySegment memory) {
    long start = memory.address();
    long end = start + memory.byteSize();
    List<Span> known = spans.computeIfAbsent(memory.scope(), _ -> new ArrayList<>());
    for (int i = 0; i < known.size(); i++) {
      Span span = known.get(i);
      if (start <= span.end() && span.start() <= end) {
        known.set(
            i, new Span(Math.min(start, span.start()), Math.max(end, span.end()), span.shift()));
        return start + span.shift();
      }
    }
    long address = next + (start & 7);
    next += (memory.byteSize() / SPACING + 1) * SPACING;
    known.add(new Span(start, end, address - start));
    return address;
  }
}
