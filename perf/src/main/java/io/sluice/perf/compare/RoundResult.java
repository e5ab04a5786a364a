package io.sluice.perf.compare;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What one run of checked operations measured.
 *
 * @param p50Nanos 0 unless each operation was timed, as is {@code p99Nanos}
 * @param allocatedBytes on the heaps of both processes; null for a program that is no JVM
 */
record RoundResult(
    int operations, long nanos, long p50Nanos, long p99Nanos, @Nullable Long allocatedBytes) {
  double perSecond() {
    return operations * 1e9 / nanos;
  }

  RoundResult plusAllocated(long bytes) {
    return new RoundResult(
        operations, nanos, p50Nanos, p99Nanos, requireNonNull(allocatedBytes) + bytes);
  }
}
