package io.sluice.perf.compare;

import io.sluice.perf.cli.Formats;

/** The figure by which a workload is judged. */
enum Metric {
  P50_NS("p50"),
  P99_NS("p99"),
  MSG_PER_S("messages a second"),
  BYTES_PER_S("bytes a second");

  final String title;

  Metric(String title) {
    this.title = title;
  }

  double of(RoundResult run, int size) {
    return switch (this) {
      case P50_NS -> run.p50Nanos();
      case P99_NS -> run.p99Nanos();
      case MSG_PER_S -> run.perSecond();
      case BYTES_PER_S -> run.perSecond() * size;
    };
  }

  boolean isTime() {
    return this == P50_NS || this == P99_NS;
  }

  boolean meets(double ratio, double target) {
    return isTime() ? ratio <= target : ratio >= target;
  }

  String format(double value) {
    return switch (this) {
      case P50_NS, P99_NS -> Formats.time(value);
      case MSG_PER_S -> Formats.rate(value);
      case BYTES_PER_S -> Formats.bytes(value) + "/s";
    };
  }
}
