package io.sluice.transport.poller;

import org.jspecify.annotations.Nullable;

/**
 * The poller that the calling thread drives. Code that any thread may run asks for it, so as to
 * keep within that poller's {@link TurnBudget}.
 */
public final class CurrentPoller {
  private static final ThreadLocal<@Nullable Poller> DRIVEN = new ThreadLocal<>();

  private CurrentPoller() {}

  public static @Nullable Poller get() {
    return DRIVEN.get();
  }

  /** For a poller's driver, around its turns. */
  public static void set(@Nullable Poller poller) {
    DRIVEN.set(poller);
  }
}
