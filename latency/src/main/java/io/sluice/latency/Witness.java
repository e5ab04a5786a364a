package io.sluice.latency;

import java.util.List;

/** Watches for stalls during a run. Both methods may block: no step of the generator calls them. */
public interface Witness {
  /** Starts watching, before the warm-up, and forgets any earlier run. */
  void begin();

  /** Stops watching, and returns what it saw. */
  List<Stall> end();
}
