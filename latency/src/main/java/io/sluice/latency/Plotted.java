package io.sluice.latency;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One run as {@code report.js} reads it. Latencies are in nanoseconds. */
record Plotted(
    String name,
    long samples,
    List<Point> table,
    List<Point> curve,
    List<Moment> moments,
    Map<String, String> facts,
    @Nullable Measured measured) {
  private static final int MAX_MOMENTS = 1000;
  private static final int POINTS_PER_NINE = 20;

  /** The latency at a percentile; {@code sure} if there are samples enough. */
  record Point(double percentile, long nanos, boolean sure) {}

  record Moment(double seconds, long p99, long max) {}

  record Share(String cause, long requests, long worst, long explained) {}

  /** What a saved run knows and a plain log does not. */
  record Measured(
      String family,
      String load,
      double rate,
      double achieved,
      List<String> problems,
      List<Share> causes) {}

  static Plotted of(String name, Run run) {
    Load load = run.load();
    Map<String, String> facts = new LinkedHashMap<>(run.labels());
    facts.put("load", load.toString());
    facts.put(
        "duration",
        load.duration().toMillis() / 1e3
            + " s, after "
            + load.warmup().toMillis() / 1e3
            + " s of warm-up");
    facts.put("started", run.startedAt().toString());
    facts.putAll(run.machine());
    if (!run.summary().notes().isEmpty()) {
      facts.put("notes", String.join(" ", run.summary().notes()));
    }
    return of(
        name,
        run.intervals(),
        facts,
        new Measured(
            String.join(" ", run.labels().values()),
            load.toString(),
            load.rate(),
            run.rateAchieved(),
            run.problems(),
            run.causes().stream()
                .map(
                    blame ->
                        new Share(
                            blame.description(),
                            blame.requests(),
                            blame.worstNanos(),
                            blame.explainedNanos()))
                .toList()));
  }

  static Plotted ofLog(String name, List<Interval> intervals, TimeUnit unit) {
    return of(
        name, intervals, Map.of("values read as", unit.name().toLowerCase(Locale.ROOT)), null);
  }

  private static Plotted of(
      String name,
      List<Interval> intervals,
      Map<String, String> facts,
      @Nullable Measured measured) {
    Histogram total = Interval.sum(intervals);
    DoubleStream nines =
        DoubleStream.iterate(
            0, n -> n / POINTS_PER_NINE <= Math.log10((double) total.getTotalCount()), n -> n + 1);
    return new Plotted(
        name,
        total.getTotalCount(),
        points(total, DoubleStream.of(50, 90, 99, 99.9, 99.99, 100)),
        points(total, nines.map(n -> 100 - 100 / Math.pow(10, n / POINTS_PER_NINE))),
        moments(intervals),
        facts,
        measured);
  }

  private static List<Point> points(Histogram total, DoubleStream percentiles) {
    return percentiles
        .mapToObj(
            p ->
                new Point(
                    p, total.getValueAtPercentile(p), p == 100 || Run.hasSamplesFor(total, p)))
        .toList();
  }

  /** The intervals, merged in groups if they are too many to draw. */
  private static List<Moment> moments(List<Interval> logged) {
    List<Interval> intervals =
        logged.stream().sorted(Comparator.comparingLong(interval -> interval.startMillis)).toList();
    List<Moment> moments = new ArrayList<>();
    int group = Math.ceilDiv(intervals.size(), MAX_MOMENTS);
    for (int i = 0; i < intervals.size(); i += group) {
      List<Interval> part = intervals.subList(i, Math.min(i + group, intervals.size()));
      Histogram merged = Interval.sum(part);
      if (merged.getTotalCount() > 0) {
        long millis = part.getLast().endMillis - intervals.getFirst().startMillis;
        moments.add(
            new Moment(millis / 1e3, merged.getValueAtPercentile(99), merged.getMaxValue()));
      }
    }
    return moments;
  }
}
