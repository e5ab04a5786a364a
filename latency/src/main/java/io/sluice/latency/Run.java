package io.sluice.latency;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** What one load measured. Immutable. Latencies are in nanoseconds, to three digits. */
public final class Run {
  private static final int SAMPLES_BEYOND_A_PERCENTILE = 10;
  private static final List<String> SHOWN_PERCENTILES = List.of("50", "90", "99", "99.9", "99.99");

  private final Summary summary;
  private final List<Interval> intervals;
  private final List<Interval> warmupIntervals;
  private final Histogram total;

  Run(Summary summary, List<Interval> intervals, List<Interval> warmupIntervals) {
    this.summary = summary;
    this.intervals = intervals;
    this.warmupIntervals = warmupIntervals;
    this.total = Interval.sum(intervals);
  }

  /**
   * Reads a run from the folder that {@link #save} wrote.
   *
   * @throws IOException if a file is missing, truncated, foreign or of a later format
   */
  public static Run open(Path folder) throws IOException {
    return RunFolder.read(folder);
  }

  /**
   * Writes {@code run.json}, the interval logs {@code latency.hlog} and {@code warmup.hlog}, and
   * {@code latency.hgrm} into {@code folder}, which it makes if need be.
   *
   * @throws IOException if it cannot, or the folder holds a run already
   */
  public void save(Path folder) throws IOException {
    RunFolder.write(this, folder);
  }

  /** What was asked for, less any warm-up that did not take place. */
  public Load load() {
    return summary.load().restore();
  }

  /** The generator's {@linkplain Generator#label labels}. */
  public Map<String, String> labels() {
    return summary.labels();
  }

  /** The generator's processor, system and JVM. */
  public Map<String, String> machine() {
    return summary.machine();
  }

  /** When the run began. */
  public Instant startedAt() {
    return Instant.parse(summary.startedAt());
  }

  /** The requests sent after the warm-up. */
  public long sent() {
    return summary.sent();
  }

  /** How many of them were answered without an error. */
  public long received() {
    return summary.received();
  }

  /** Replies a second while the load lasted. */
  public double rateAchieved() {
    return summary.rateAchieved();
  }

  /** Whether its measured part ran to its end, kept its rate, and had every request answered. */
  public boolean isValid() {
    return summary.problems().isEmpty();
  }

  /** Why the run is invalid, a sentence for each reason. */
  public List<String> problems() {
    return summary.problems();
  }

  /** Remarks that leave the run valid, such as failures in its warm-up. */
  public List<String> notes() {
    return summary.notes();
  }

  /** What the slowest 1% of requests (10,000 at most) are put down to, the commonest first. */
  public List<Blame> causes() {
    return summary.causes();
  }

  /** The latency at a percentile from 0 to 100, such as 99.9; zero if nothing was measured. */
  public long percentileNanos(double percentile) {
    return total.getValueAtPercentile(percentile);
  }

  /** Whether ten or more samples lie beyond the percentile. With fewer, it is mostly chance. */
  public boolean hasSamplesFor(double percentile) {
    return hasSamplesFor(total, percentile);
  }

  static boolean hasSamplesFor(Histogram histogram, double percentile) {
    return histogram.getTotalCount() * (100 - percentile) / 100 + 1e-6
        >= SAMPLES_BEYOND_A_PERCENTILE;
  }

  /** A copy of the measured latencies. */
  public Histogram histogram() {
    return Interval.sum(intervals);
  }

  /** A copy of the warm-up's latencies, which count in nothing else. */
  public Histogram warmupHistogram() {
    return Interval.sum(warmupIntervals);
  }

  Summary summary() {
    return summary;
  }

  List<Interval> intervals() {
    return intervals;
  }

  List<Interval> warmupIntervals() {
    return warmupIntervals;
  }

  /** A table for people: percentiles, causes, and any reason not to trust them. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    text.append(
        String.format(
            Locale.ROOT,
            "%s: %,d sent, %,d received, %,.0f a second%n",
            load(),
            sent(),
            received(),
            rateAchieved()));
    if (received() > 0) {
      for (String name : SHOWN_PERCENTILES) {
        double percentile = Double.parseDouble(name);
        String mark = hasSamplesFor(percentile) ? "" : "  (too few samples)";
        text.append(
            String.format(
                Locale.ROOT,
                "  p%-6s %,14.2f us%s%n",
                name,
                percentileNanos(percentile) / 1e3,
                mark));
      }
      text.append(String.format(Locale.ROOT, "  max     %,14.2f us%n", percentileNanos(100) / 1e3));
    }
    if (causes().stream().anyMatch(blame -> blame.cause() != Cause.UNKNOWN)) {
      text.append(String.format("The slowest requests are put down to:%n"));
      for (Blame blame : causes()) {
        text.append(
            String.format(
                Locale.ROOT,
                "  %,7d  %-36s worst %,.2f us%s%n",
                blame.requests(),
                blame.description(),
                blame.worstNanos() / 1e3,
                explainedPart(blame)));
      }
    }
    notes().forEach(note -> text.append(String.format("%s%n", note)));
    problems().forEach(problem -> text.append(String.format("INVALID: %s%n", problem)));
    return text.toString().stripTrailing();
  }

  private static String explainedPart(Blame blame) {
    return blame.explainedNanos() == 0
        ? ""
        : String.format(
            Locale.ROOT, ", of which it explains %,.2f us", blame.explainedNanos() / 1e3);
  }
}
