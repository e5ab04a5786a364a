package io.sluice.perf.compare;

import io.sluice.perf.cli.Failure;
import org.jspecify.annotations.Nullable;

/** A contender's processes, as the comparison sees them. What goes wrong is a {@link Failure}. */
interface Runner extends AutoCloseable {
  /** Runs this many operations and checks each. */
  RoundResult run(int operations);

  /** Adds the latencies of the latest run to a pool, and returns those of the whole pool. */
  default Percentiles pool() {
    return Percentiles.NONE;
  }

  /** From now until {@link #resume}, uses no processor time at all. */
  default void pause() {}

  default void resume() {}

  /** The time that both processes have spent compiling. */
  default long compiledMillis() {
    return 0;
  }

  /** What the processes hold, if it can be told. */
  default @Nullable MemoryUse memory() {
    return null;
  }

  /** Returns once both processes have ended. */
  @Override
  void close();
}
