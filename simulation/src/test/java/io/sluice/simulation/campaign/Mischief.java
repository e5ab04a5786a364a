package io.sluice.simulation.campaign;

import io.sluice.transport.poller.CurrentPoller;
import io.sluice.transport.poller.Poller;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** What badly behaved callbacks do: throw anything, or compute for long. */
final class Mischief {
  private static final String PLANTED = "This callback is meant to throw.";

  /** Reactor rethrows the last three, where it signals the others. */
  private static final List<Function<String, Throwable>> THROWABLES =
      List.of(
          IllegalStateException::new,
          IOException::new,
          AssertionError::new,
          StackOverflowError::new,
          OutOfMemoryError::new,
          NoClassDefFoundError::new);

  private Mischief() {}

  /** Never returns. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException throwAnything(Dice dice) throws T {
    throw (T) dice.pick(THROWABLES).apply(PLANTED);
  }

  /** Also true of a copy that was made for the log. */
  static boolean isPlanted(Throwable thrown) {
    return thrown != null && String.valueOf(thrown.getMessage()).endsWith(PLANTED);
  }

  /** Virtual time stands still in a callback, so this uses up the turn's budget instead. */
  static void computeForLong() {
    Poller poller = CurrentPoller.get();
    if (poller != null && !poller.budget().isSpent()) {
      poller.budget().expireAfter(1);
    }
  }
}
