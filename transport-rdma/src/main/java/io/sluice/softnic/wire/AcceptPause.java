package io.sluice.softnic.wire;

import io.sluice.verbs.Address;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;

/**
 * A listener's rest after an accept has failed, most likely for want of a descriptor. The peer
 * stays in the backlog, so trying again at once would spin.
 */
public final class AcceptPause {
  private static final System.Logger LOG = System.getLogger("io.sluice.verbs");
  public static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

  static {
    // Loggers open their settings and the time zones on first use, and never recover if they
    // cannot.
    var _ = LOG.isLoggable(System.Logger.Level.WARNING);
    var _ = ZoneId.systemDefault();
  }

  private final WireTimers timers;
  private final WireTimers.Task timer;
  private long nextWarning;

  public AcceptPause(WireTimers timers, Runnable resume) {
    this.timers = timers;
    timer = timers.timer(resume);
    nextWarning = timers.now();
  }

  /** Call once the listener has stopped accepting. */
  public void begin(Address listener, Throwable cause) {
    timer.start(PAUSE_NANOS);
    if (timers.now() - nextWarning >= 0) {
      nextWarning = timers.now() + WARNING_INTERVAL_NANOS;
      LOG.log(
          System.Logger.Level.WARNING,
          "{0} cannot accept new peers, who wait meanwhile: {1}. Close connections, or raise ulimit -n.",
          listener,
          cause.getMessage());
    }
  }

  public void cancel() {
    timer.cancel();
  }
}
