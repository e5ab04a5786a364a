package io.sluice.perf.measure;

import io.sluice.latency.Run;
import java.util.List;

/** A run as {@code --json} prints it. A rate of 0 was asked for by a one-at-a-time run. */
record RunResult(
    String op,
    int size,
    long sent,
    long received,
    boolean valid,
    double rateAsked,
    double rateAchieved,
    long warmupNs,
    boolean warmupLimitHit,
    long p50Ns,
    long p90Ns,
    long p99Ns,
    long p999Ns,
    long p9999Ns,
    long maxNs,
    List<String> tooFewSamples,
    List<String> problems,
    List<String> notes,
    List<CauseShare> causes) {
  record CauseShare(
      String cause, boolean atServer, long requests, long worstNs, long explainedNs) {}

  static RunResult of(Pinger.WarmedRun warmed, PingOperation operation, int size) {
    Run run = warmed.run();
    return new RunResult(
        operation.toString(),
        size,
        run.sent(),
        run.received(),
        run.isValid(),
        run.load().rate(),
        run.rateAchieved(),
        warmed.warmup().time().toNanos(),
        warmed.warmup().hitLimit(),
        run.percentileNanos(50),
        run.percentileNanos(90),
        run.percentileNanos(99),
        run.percentileNanos(99.9),
        run.percentileNanos(99.99),
        run.percentileNanos(100),
        List.of("50", "90", "99", "99.9", "99.99").stream()
            .filter(percentile -> !run.hasSamplesFor(Double.parseDouble(percentile)))
            .map(percentile -> "p" + percentile.replace(".", "") + "_ns")
            .toList(),
        run.problems(),
        run.notes(),
        run.causes().stream()
            .map(
                blame ->
                    new CauseShare(
                        blame.cause().name(),
                        blame.atServer(),
                        blame.requests(),
                        blame.worstNanos(),
                        blame.explainedNanos()))
            .toList());
  }
}
