package io.sluice.perf.compare;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What one run of checked operations measured.
 *
 * @param allocatedBytes on the heaps of both processes; null for a program that is no JVM
 */
record RoundResult(
    int operations, long nanos, Percentiles latencies, @Nullable Long allocatedBytes) {
  double perSecond() {
    return operations * 1e9 / nanos;
  }

  RoundResult plusAllocated(long bytes) {
    return new RoundResult(operations, nanos, latencies, requireNonNull(allocatedBytes) + bytes);
  }
}
