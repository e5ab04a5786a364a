package io.sluice.latency;

import static java.util.Objects.requireNonNull;

/**
 * The slow requests of a run that are put down to one cause.
 *
 * @param cause what can explain most of their delay
 * @param atServer whether it happened at the far end
 * @param requests how many they were
 * @param worstNanos the latency of the slowest
 * @param explainedNanos how much of that latency the cause can explain; 0 if that is not known
 */
public record Blame(
    Cause cause, boolean atServer, long requests, long worstNanos, long explainedNanos) {
  /** Refuses a missing cause. */
  public Blame {
    requireNonNull(cause, "a cause is missing or unknown");
  }

  Blame plus(Blame other) {
    Blame worst = other.worstNanos > worstNanos ? other : this;
    return new Blame(
        cause, atServer, requests + other.requests, worst.worstNanos, worst.explainedNanos);
  }

  /** Such as {@code server: GC pause}. */
  public String description() {
    String side = atServer ? "server: " : "client: ";
    return (cause == Cause.UNKNOWN ? "" : side) + cause.description();
  }
}
