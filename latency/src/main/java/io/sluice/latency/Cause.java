package io.sluice.latency;

/**
 * What a slow request coincided with. One often brings on another (a pause takes a thread off its
 * core, and the peer then runs out of credits), so the deeper ones come first.
 */
public enum Cause {
  /** The JVM was stopped to collect garbage. */
  GC_PAUSE("GC pause"),
  /** The JVM was stopped for something else, such as a thread dump. */
  SAFEPOINT("safepoint"),
  /** The operating system was not running the generator's or the poller's thread. */
  OFF_CORE("thread off its core"),
  /** Code on that thread computed or blocked for one long turn, or an interrupt took its time. */
  BUSY("thread busy or blocked"),
  /** The peer had no receive posted. */
  NO_PEER_CREDIT("no peer credit"),
  /** The send queue or the completion queue was full. */
  NO_CQ_CREDIT("no CQ credit"),
  /** The subscriber had not asked for more. */
  NO_DEMAND("no demand"),
  /** The generator was at its {@linkplain Load#maxInFlight limit}. */
  IN_FLIGHT_LIMIT("too many requests in flight"),
  /** Nothing that was watched. */
  UNKNOWN("nothing that was watched");

  private final String description;

  Cause(String description) {
    this.description = description;
  }

  String description() {
    return description;
  }
}
