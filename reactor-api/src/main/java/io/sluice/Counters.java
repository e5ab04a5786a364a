package io.sluice;

/** Live counters. Reading them, from any thread, never slows the data path down. */
@FunctionalInterface
public interface Counters {
  /** The value now. */
  long get(Counter counter);
}
