package io.sluice.latency;

/**
 * A span of time in which something held requests up.
 *
 * @param cause what it was
 * @param atServer whether it happened at the far end
 * @param startNanos when it began, on the generator's clock
 * @param endNanos when it ended
 */
public record Stall(Cause cause, boolean atServer, long startNanos, long endNanos) {}
