package io.sluice.verbs;

/** The service that a queue pair gives. */
public enum ServiceType {
  /** Reliable connected: ordered, acknowledged, one peer. */
  RELIABLE,
  /**
   * Unreliable datagram: one MTU at most, any peer, may be dropped. Needs {@link Feature#DATAGRAM}.
   */
  DATAGRAM
}
