package io.sluice.internal;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import java.util.Set;

/** Translates failures between the transport, the API and the wire. */
public final class Failures {
  private static final System.Logger LOG = System.getLogger("io.sluice.handler");

  private static final Set<ErrorCode> ROUTINE =
      Set.of(
          ErrorCode.APPLICATION,
          ErrorCode.CANCELLED,
          ErrorCode.CLOSED,
          ErrorCode.CONNECTION_LOST,
          ErrorCode.SLOW_SUBSCRIBER);

  private Failures() {}

  public static SluiceException of(ErrorCode code, String message) {
    return new SluiceException(code, message, null, 0, false);
  }

  public static SluiceException neverRan(ErrorCode code, String message) {
    return new SluiceException(code, message, null, 0, true);
  }

  public static SluiceException from(Throwable thrown) {
    return thrown instanceof SluiceException known
        ? known
        : from(TransportException.from(thrown), false);
  }

  public static SluiceException from(TransportException failure, boolean neverRan) {
    return new SluiceException(
        ErrorCode.valueOf(failure.fault().name()),
        failure.getMessage(),
        failure.getCause(),
        failure.applicationCode(),
        neverRan || failure.neverRan());
  }

  public static TransportException codecFailed(String verb, Throwable thrown) {
    return new TransportException(
        Fault.CODEC_FAILED,
        "The codec failed to "
            + verb
            + " a message ("
            + thrown
            + "). Check that both ends use the same codec, and that it takes this message.",
        thrown);
  }

  /** Its cause marks it as this node's own verdict, which unlike a relayed one reaches the peer. */
  public static SluiceException slowSubscriber(int backlog) {
    TransportException verdict =
        new TransportException(
            Fault.SLOW_SUBSCRIBER,
            "The subscriber fell more than %d messages behind the topic, which dropped it. Request sooner, and subscribe again."
                .formatted(backlog));
    return new SluiceException(ErrorCode.SLOW_SUBSCRIBER, verdict.getMessage(), verdict, 0, false);
  }

  /**
   * What the peer may know of a failure here: its text only if the application or Sluice wrote it
   * for that.
   */
  public static TransportException forPeer(Throwable thrown, Fault otherwise) {
    if (thrown instanceof SluiceException known && known.code() == ErrorCode.APPLICATION) {
      return new TransportException(
          Fault.APPLICATION,
          String.valueOf(known.getMessage()),
          null,
          known.applicationCode(),
          false);
    }
    if (thrown.getCause() instanceof TransportException own
        && own.fault() == Fault.SLOW_SUBSCRIBER) {
      return own;
    }
    if (thrown instanceof TransportException own) {
      return own.fault() != Fault.CODEC_FAILED
          ? own
          : new TransportException(
              Fault.CODEC_FAILED,
              "The peer's codec failed on a message. Check that both ends use the same codec; the cause is at the peer.",
              null,
              0,
              own.neverRan());
    }
    return new TransportException(
        otherwise,
        otherwise == Fault.HANDLER_FAILED
            ? "The peer's handler failed. The cause is in the peer's log."
            : "The peer's source failed. The cause was reported at the peer.");
  }

  /**
   * Logs what the peer is not told. A peer that leaves is routine, and an application error is an
   * answer.
   */
  public static void logHandlerFailure(String handler, Throwable thrown) {
    boolean routine = thrown instanceof SluiceException known && ROUTINE.contains(known.code());
    LOG.log(
        routine ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
        () -> "The handler of " + handler + " failed.",
        thrown);
  }
}
