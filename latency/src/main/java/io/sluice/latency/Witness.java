package io.sluice.latency;

import java.util.List;

/** Watches for stalls during a run. */
public interface Witness {
  /** Starts watching, before the warm-up, and forgets any earlier run. May block. */
  void begin();

  /**
   * Says that all so far was warm-up, so that a witness with limited room can drop it. A step of
   * the generator calls this, any number of times, so it must not block.
   */
  default void forget() {}

  /** Stops watching, and returns what it saw. May block. */
  List<Stall> end();
}
