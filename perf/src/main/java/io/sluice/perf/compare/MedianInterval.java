package io.sluice.perf.compare;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where the true median of independent figures lies, with 95% confidence or more, whatever their
 * distribution. Unlike the quartiles, it narrows as figures are added.
 */
record MedianInterval(double low, double high) {
  private static final double CHANCE_ON_EACH_SIDE = 0.025;

  /** Of up to 1,000 items. Null for fewer than six, whose whole range is less sure than that. */
  static <T> @Nullable MedianInterval of(List<T> items, ToDoubleFunction<T> figure) {
    double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
    int count = sorted.length;
    // Each figure falls below the true median as a coin falls heads, so their number is binomial.
    int rank = 0;
    double chanceOfRank = Math.pow(0.5, count);
    for (double chance = chanceOfRank; chance <= CHANCE_ON_EACH_SIDE; chance += chanceOfRank) {
      rank++;
      chanceOfRank *= (double) (count - rank + 1) / rank;
    }
    return rank == 0 ? null : new MedianInterval(sorted[rank - 1], sorted[count - rank]);
  }
}
