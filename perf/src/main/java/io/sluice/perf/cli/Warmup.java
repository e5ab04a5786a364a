package io.sluice.perf.cli;

import java.time.Duration;
import java.util.function.LongSupplier;

/** How long a load ran before it was measured, and what ended that. */
public record Warmup(Duration time, EndReason ending) {
  private static final Duration STEP = Duration.ofSeconds(1);
  private static final int RESTING_MILLIS_PER_STEP = 50;

  /** A compilation is counted only when it ends, so one step may hide a long one. */
  private static final int RESTING_STEPS = 2;

  /** Why a warm-up ended. */
  public enum EndReason {
    TIME_GIVEN,
    COMPILERS_RESTED,
    LIMIT_HIT,
    LOAD_ENDED
  }

  /** The load that is being warmed up. */
  public interface Step {
    /** Keeps the load running for about this long. Returns false if it has ended. */
    boolean runFor(Duration time);
  }

  /**
   * Runs a load until the JIT compilers rest. No fixed time would do: with no core to spare beside
   * two spinning threads, they take many seconds.
   *
   * @param compiledMillis the total time that the JVMs under the load have spent compiling
   */
  public static Warmup untilCompilersRest(Duration limit, LongSupplier compiledMillis, Step step) {
    return untilCompilersRest(limit, compiledMillis, step, System::nanoTime);
  }

  static Warmup untilCompilersRest(
      Duration limit, LongSupplier compiledMillis, Step step, LongSupplier clock) {
    long start = clock.getAsLong();
    long compiled = compiledMillis.getAsLong();
    Duration time = Duration.ZERO;
    int restingSteps = 0;
    while (restingSteps < RESTING_STEPS) {
      Duration left = limit.minus(time);
      if (!left.isPositive()) {
        return new Warmup(time, EndReason.LIMIT_HIT);
      }
      boolean whole = left.compareTo(STEP) >= 0;
      boolean running = step.runFor(whole ? STEP : left);
      time = Duration.ofNanos(clock.getAsLong() - start);
      if (!running) {
        return new Warmup(time, EndReason.LOAD_ENDED);
      }
      long before = compiled;
      compiled = compiledMillis.getAsLong();
      restingSteps = whole && compiled - before <= RESTING_MILLIS_PER_STEP ? restingSteps + 1 : 0;
    }
    return new Warmup(time, EndReason.COMPILERS_RESTED);
  }

  public boolean hitLimit() {
    return ending == EndReason.LIMIT_HIT;
  }

  @Override
  public String toString() {
    String warmed = "warmed up for " + Formats.time((double) time.toNanos());
    return switch (ending) {
      case TIME_GIVEN -> warmed + ", as --warmup asked";
      case COMPILERS_RESTED -> warmed + ", until the compilers rested";
      case LIMIT_HIT ->
          warmed
              + " and hit the limit before the compilers rested; a longer --warmup may give better figures";
      case LOAD_ENDED -> warmed + ", until it was cut short";
    };
  }
}
