package io.sluice.latency;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything about a run but its histograms. In snake case, this is {@code run.json}. */
record Summary(
    int formatVersion,
    String startedAt,
    Map<String, String> labels,
    SavedLoad load,
    Map<String, String> machine,
    Long sent,
    Long received,
    Double rateAchieved,
    List<String> problems,
    List<String> notes,
    List<Blame> causes) {
  static final int FORMAT_VERSION = 1;

  // A file may lack any field, which is why the numbers are boxed.
  Summary {
    startedAt = Instant.parse(given(startedAt, "started_at")).toString();
    labels = ordered(given(labels, "labels"));
    load = SavedLoad.of(given(load, "load").restore());
    machine = ordered(given(machine, "machine"));
    sent = given(sent, "sent");
    received = given(received, "received");
    rateAchieved = given(rateAchieved, "rate_achieved");
    problems = List.copyOf(given(problems, "problems"));
    notes = List.copyOf(given(notes, "notes"));
    causes = List.copyOf(given(causes, "causes"));
  }

  private static <T> T given(@Nullable T value, String key) {
    return requireNonNull(value, () -> "\"" + key + "\" is missing or unknown");
  }

  private static Map<String, String> ordered(Map<String, String> map) {
    map.forEach((key, value) -> given(value, key));
    return Collections.unmodifiableMap(new LinkedHashMap<>(map));
  }

  record SavedLoad(
      Load.Spacing spacing,
      double rate,
      long durationNanos,
      long warmupNanos,
      long timeoutNanos,
      int maxInFlight,
      long seed) {
    static SavedLoad of(Load load) {
      return new SavedLoad(
          load.spacing(),
          load.rate(),
          load.duration().toNanos(),
          load.warmup().toNanos(),
          load.timeout().toNanos(),
          load.maxInFlight(),
          load.seed());
    }

    Load restore() {
      return new Load(
          given(spacing, "spacing"),
          rate,
          Duration.ofNanos(durationNanos),
          Duration.ofNanos(warmupNanos),
          Duration.ofNanos(timeoutNanos),
          maxInFlight,
          seed);
    }
  }
}
