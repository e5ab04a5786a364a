package io.sluice.perf.compare;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A contender's two processes, as the comparison sees them. */
interface Runner extends AutoCloseable {
  /** Runs this many operations and checks each. */
  RoundResult run(int operations) throws IOException, InterruptedException;

  /** From now until {@link #resume}, uses no processor time at all. */
  default void pause() {}

  default void resume() {}

  /** The time that both processes have spent compiling. */
  default long compiledMillis() throws InterruptedException {
    return 0;
  }

  /** What the processes hold, if it can be told. */
  default @Nullable MemoryUse memory() throws IOException, InterruptedException {
    return null;
  }

  /** Returns once both processes have ended. */
  @Override
  void close();
}
