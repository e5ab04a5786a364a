package io.sluice.latency;

import java.time.Duration;
import java.util.Locale;

/** When requests are due, and for how long. Immutable. */
public final class Load {
  private static final double MAX_RATE = 1e9;
  private static final Duration MAX_TIME = Duration.ofHours(24);
  private static final int MAX_IN_FLIGHT = 1 << 22;

  /** How requests are spread over time. */
  public enum Spacing {
    /** Each connection sends when its last request ends. A stall delays only one request. */
    ONE_AT_A_TIME,
    /** Equal gaps. */
    EVEN,
    /** Exponential gaps, as from many independent users. */
    POISSON
  }

  private final Spacing spacing;
  private final double rate;
  private final Duration duration;
  private final Duration warmup;
  private final Duration timeout;
  private final int maxInFlight;
  private final long seed;

  Load(
      Spacing spacing,
      double rate,
      Duration duration,
      Duration warmup,
      Duration timeout,
      int maxInFlight,
      long seed) {
    require(
        spacing == Spacing.ONE_AT_A_TIME ? rate == 0 : rate > 0 && rate <= MAX_RATE,
        spacing == Spacing.ONE_AT_A_TIME
            ? "A one-at-a-time load has no rate: start from an even or a Poisson one."
            : "The rate must be above zero and at most 1,000,000,000 a second, not " + rate + ".");
    require(within(duration, Duration.ofMillis(1)), "The duration must be from 1 ms to 24 hours.");
    require(within(warmup, Duration.ZERO), "The warm-up must be from zero to 24 hours.");
    require(within(timeout, Duration.ofMillis(1)), "The time-out must be from 1 ms to 24 hours.");
    require(
        maxInFlight > 0 && maxInFlight <= MAX_IN_FLIGHT,
        "The limit on requests in flight must be from 1 to " + MAX_IN_FLIGHT + ".");
    this.spacing = spacing;
    this.rate = rate;
    this.duration = duration;
    this.warmup = warmup;
    this.timeout = timeout;
    this.maxInFlight = maxInFlight;
    this.seed = seed;
  }

  /** One request in flight on each connection: the best case, not a measure of the tail. */
  public static Load oneAtATime() {
    return of(Spacing.ONE_AT_A_TIME, 0);
  }

  /** Requests at equal gaps, {@code perSecond} over all connections together. */
  public static Load even(double perSecond) {
    return of(Spacing.EVEN, perSecond);
  }

  /** Requests at random gaps, {@code perSecond} on average over all connections together. */
  public static Load poisson(double perSecond) {
    return of(Spacing.POISSON, perSecond);
  }

  private static Load of(Spacing spacing, double rate) {
    return new Load(
        spacing,
        rate,
        Duration.ofSeconds(5),
        Duration.ofSeconds(2),
        Duration.ofSeconds(10),
        1 << 16,
        1);
  }

  /** This load at another rate. */
  public Load withRate(double perSecond) {
    return new Load(spacing, perSecond, duration, warmup, timeout, maxInFlight, seed);
  }

  /** This load with another {@link #duration}. */
  public Load withDuration(Duration duration) {
    return new Load(spacing, rate, duration, warmup, timeout, maxInFlight, seed);
  }

  /** This load with another {@link #warmup}. */
  public Load withWarmup(Duration warmup) {
    return new Load(spacing, rate, duration, warmup, timeout, maxInFlight, seed);
  }

  /** This load with another {@link #timeout}. */
  public Load withTimeout(Duration timeout) {
    return new Load(spacing, rate, duration, warmup, timeout, maxInFlight, seed);
  }

  /** This load with another {@link #maxInFlight}. */
  public Load withMaxInFlight(int maxInFlight) {
    return new Load(spacing, rate, duration, warmup, timeout, maxInFlight, seed);
  }

  /** This load with another {@link #seed}. */
  public Load withSeed(long seed) {
    return new Load(spacing, rate, duration, warmup, timeout, maxInFlight, seed);
  }

  /** How requests are spread over time. */
  public Spacing spacing() {
    return spacing;
  }

  /** Requests a second, or 0 for one at a time. */
  public double rate() {
    return rate;
  }

  /** How long requests fall due after the warm-up; 5 s by default. */
  public Duration duration() {
    return duration;
  }

  /** How long the same load runs first, recorded apart; 2 s by default. */
  public Duration warmup() {
    return warmup;
  }

  /** How long after the schedule's end a request counts as lost; 10 s by default. */
  public Duration timeout() {
    return timeout;
  }

  /**
   * The most requests that a schedule has in flight; 65,536 by default. Others wait their turn, and
   * the wait counts in their latency.
   */
  public int maxInFlight() {
    return maxInFlight;
  }

  /** What picks the gaps of a Poisson schedule; 1 by default. */
  public long seed() {
    return seed;
  }

  boolean isScheduled() {
    return spacing != Spacing.ONE_AT_A_TIME;
  }

  private static boolean within(Duration time, Duration least) {
    return time.compareTo(least) >= 0 && time.compareTo(MAX_TIME) <= 0;
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }

  @Override
  public String toString() {
    return switch (spacing) {
      case ONE_AT_A_TIME -> "one at a time";
      case EVEN, POISSON ->
          String.format(
              Locale.ROOT,
              rate < 100 ? "%.2f/s %s" : "%,.0f/s %s",
              rate,
              spacing == Spacing.EVEN ? "even" : "Poisson");
    };
  }
}
