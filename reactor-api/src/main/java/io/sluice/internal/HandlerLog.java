package io.sluice.internal;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.Printable;
import java.lang.System.Logger.Level;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Logs what a peer is not told about the failure of a user's code. */
public final class HandlerLog {
  private static final System.Logger LOG = System.getLogger("io.sluice.handler");
  private static final Set<ErrorCode> PEER_LEFT =
      Set.of(
          ErrorCode.CANCELLED,
          ErrorCode.SOURCE_FAILED,
          ErrorCode.CLOSED,
          ErrorCode.CONNECTION_LOST,
          ErrorCode.UNAVAILABLE);

  private HandlerLog() {}

  /**
   * An answer that the peer gets in full is routine. So is a peer that leaves, but only if {@code
   * maybeOwnPeer}: losing another, which the handler called, is a failure to look into.
   */
  public static void ended(String handler, Throwable thrown, boolean maybeOwnPeer) {
    boolean routine =
        Failures.isAnswer(thrown)
            || (maybeOwnPeer
                && thrown instanceof SluiceException known
                && PEER_LEFT.contains(known.code()));
    log(
        routine ? Level.DEBUG : Level.WARNING,
        handler + (routine ? " ended." : " failed."),
        thrown);
  }

  public static void routine(String message, Throwable thrown) {
    log(Level.DEBUG, message, thrown);
  }

  public static void warn(String message, @Nullable Throwable thrown) {
    log(Level.WARNING, message, thrown);
  }

  private static void log(Level level, String message, @Nullable Throwable thrown) {
    if (LOG.isLoggable(level)) {
      LOG.log(level, Printable.text(message), thrown == null ? null : Printable.failure(thrown));
    }
  }
}
