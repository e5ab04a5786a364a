package io.sluice.latency;

import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.DoubleHistogram;
import org.HdrHistogram.EncodableHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The latencies of a stretch of time. Only the values that occurred are kept, to save memory. */
final class Interval {
  static final int DIGITS = 3;

  final long startMillis;
  final long endMillis;
  final @Nullable String tag;
  private final long[] nanosAndCounts;

  Interval(EncodableHistogram source, long nanosPerUnit, long startMillis, long endMillis) {
    this.startMillis = startMillis;
    this.endMillis = endMillis;
    this.tag = source.getTag();
    LongStream.Builder pairs = LongStream.builder();
    if (source instanceof DoubleHistogram doubles) {
      doubles
          .recordedValues()
          .forEach(
              at ->
                  pairs
                      .add(Math.round(at.getValueIteratedTo() * nanosPerUnit))
                      .add(at.getCountAtValueIteratedTo()));
    } else {
      ((AbstractHistogram) source)
          .recordedValues()
          .forEach(
              at ->
                  pairs
                      .add(Math.multiplyExact(at.getValueIteratedTo(), nanosPerUnit))
                      .add(at.getCountAtValueIteratedTo()));
    }
    this.nanosAndCounts = pairs.build().toArray();
  }

  static Histogram sum(List<Interval> intervals) {
    Histogram sum = new Histogram(DIGITS);
    for (Interval interval : intervals) {
      for (int i = 0; i < interval.nanosAndCounts.length; i += 2) {
        sum.recordValueWithCount(interval.nanosAndCounts[i], interval.nanosAndCounts[i + 1]);
      }
    }
    return sum;
  }

  Histogram histogram() {
    Histogram histogram = sum(List.of(this));
    histogram.setStartTimeStamp(startMillis);
    histogram.setEndTimeStamp(endMillis);
    return histogram;
  }
}
