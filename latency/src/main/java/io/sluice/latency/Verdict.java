package io.sluice.latency;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts into words what went wrong in a run. Only its measured part can make it invalid. */
final class Verdict {
  private Verdict() {}

  static List<String> problems(
      Load load, LoadPhase measured, @Nullable String stopReason, long endNanos) {
    List<String> problems = new ArrayList<>();
    if (stopReason != null) {
      problems.add("It stopped early: " + stopReason);
    }
    failures(List.of(measured)).ifPresent(problems::add);
    if (measured.unanswered() > 0) {
      problems.add(
          stopReason == null
              ? "It lost " + count(measured.unanswered()) + ": no answer came before the time-out."
              : "It left " + count(measured.unanswered()) + " unanswered.");
    }
    if (measured.received() == 0) {
      problems.add("No request was measured.");
    } else if (stopReason == null && load.isScheduled() && measured.missedRate()) {
      problems.add(
          String.format(
              Locale.ROOT,
              "It missed its rate: %,.0f of %,.0f requests a second were answered. Lower the rate.",
              measured.rateAchieved(endNanos),
              load.rate()));
    }
    return problems;
  }

  static List<String> notesOnWarmup(List<LoadPhase> warmup) {
    List<String> notes = new ArrayList<>();
    failures(warmup).ifPresent(failures -> notes.add("In the warm-up, " + failures));
    long unanswered = warmup.stream().mapToLong(LoadPhase::unanswered).sum();
    if (unanswered > 0) {
      notes.add("In the warm-up, " + count(unanswered) + " had no answer.");
    }
    return notes;
  }

  private static Optional<String> failures(List<LoadPhase> phases) {
    long failed = phases.stream().mapToLong(LoadPhase::failed).sum();
    return phases.stream()
        .flatMap(phase -> Stream.ofNullable(phase.firstFailure()))
        .findFirst()
        .map(first -> count(failed) + " failed, the first with: " + message(first));
  }

  private static String count(long requests) {
    return String.format(Locale.ROOT, requests == 1 ? "%d request" : "%,d requests", requests);
  }

  static String message(Throwable thrown) {
    return Objects.requireNonNullElse(thrown.getMessage(), thrown.toString());
  }
}
