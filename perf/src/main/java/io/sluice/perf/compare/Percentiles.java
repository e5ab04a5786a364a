package io.sluice.perf.compare;

import org.HdrHistogram.Histogram;

/** The latencies of operations that were each timed; all 0 if none was. */
record Percentiles(long p50Ns, long p99Ns, long p999Ns) {
  static final Percentiles NONE = new Percentiles(0, 0, 0);

  static Percentiles of(Histogram latencies) {
    return new Percentiles(
        latencies.getValueAtPercentile(50),
        latencies.getValueAtPercentile(99),
        latencies.getValueAtPercentile(99.9));
  }
}
