package io.sluice.perf.compare;

import io.sluice.perf.cli.Formats;

/** A figure by which a workload is judged. */
enum Metric {
  P50_NS("p50"),
  P99_NS("p99"),
  P999_NS("p99.9"),
  MEAN_NS("time for each"),
  MSG_PER_S("messages a second"),
  BYTES_PER_S("bytes a second");

  final String title;

  Metric(String title) {
    this.title = title;
  }

  double of(RoundResult run, int size) {
    return switch (this) {
      case P50_NS -> run.latencies().p50Ns();
      case P99_NS -> run.latencies().p99Ns();
      case P999_NS -> run.latencies().p999Ns();
      case MEAN_NS -> (double) run.nanos() / run.operations();
      case MSG_PER_S -> run.perSecond();
      case BYTES_PER_S -> run.perSecond() * size;
    };
  }

  boolean isTime() {
    return this != MSG_PER_S && this != BYTES_PER_S;
  }

  boolean meets(double ratio, double target) {
    return isTime() ? ratio <= target : ratio >= target;
  }

  String format(double value) {
    return switch (this) {
      case P50_NS, P99_NS, P999_NS, MEAN_NS -> Formats.time(value);
      case MSG_PER_S -> Formats.rate(value);
      case BYTES_PER_S -> Formats.bytes(value) + "/s";
    };
  }
}
