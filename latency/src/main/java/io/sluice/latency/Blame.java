package io.sluice.latency;

import static java.util.Objects.requireNonNull;

/**
 * The slow requests of a run that coincided with one cause.
 *
 * @param cause what they coincided with
 * @param atServer whether it happened at the far end
 * @param requests how many they were
 * @param worstNanos the latency of the slowest
 */
public record Blame(Cause cause, boolean atServer, long requests, long worstNanos) {
  /** Refuses a missing cause. */
  public Blame {
    requireNonNull(cause, "a cause is missing or unknown");
  }

  /** Such as {@code server: GC pause}. */
  public String description() {
    String side = atServer ? "server: " : "client: ";
    return (cause == Cause.UNKNOWN ? "" : side) + cause.description();
  }
}
