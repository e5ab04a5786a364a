package io.sluice.perf.compare;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The median of some figures, with their quartiles and extremes. */
record Spread(double median, double lowerQuartile, double upperQuartile, double min, double max) {
  /** Of at least one item. */
  static <T> Spread of(List<T> items, ToDoubleFunction<T> figure) {
    double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
    return new Spread(
        quantile(sorted, 0.5),
        quantile(sorted, 0.25),
        quantile(sorted, 0.75),
        sorted[0],
        sorted[sorted.length - 1]);
  }

  private static double quantile(double[] sorted, double fraction) {
    double rank = fraction * (sorted.length - 1);
    double below = sorted[(int) rank];
    return below + (rank - Math.floor(rank)) * (sorted[(int) Math.ceil(rank)] - below);
  }
}
