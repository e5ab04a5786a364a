package io.sluice.internal;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;

/** Translates failures between the transport, the API and the wire. */
public final class Failures {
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

  /** What the peer is told when a codec fails here. */
  public static TransportException peersCodecFailed(boolean neverRan) {
    return new TransportException(
        Fault.CODEC_FAILED,
        "The peer's codec failed on a message. Check that both ends use the same codec; the cause is at the peer.",
        null,
        0,
        neverRan);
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

  /** Whether it is meant for the peer, as an application error or a topic's verdict is. */
  static boolean isAnswer(Throwable thrown) {
    return thrown instanceof SluiceException known
        && (known.code() == ErrorCode.APPLICATION
            || (known.code() == ErrorCode.SLOW_SUBSCRIBER && known.getCause() != null));
  }

  /** A failure of one call as it ends another, of which it cannot say that it never ran. */
  public static Throwable relayed(Throwable thrown) {
    return thrown instanceof SluiceException known && known.neverRan()
        ? new SluiceException(
            known.code(), String.valueOf(known.getMessage()), known, known.applicationCode(), false)
        : thrown;
  }

  /**
   * What the peer may know of a failure here: its text only if the application or Sluice wrote it
   * for that.
   */
  public static TransportException forPeer(Throwable thrown, Fault otherwise) {
    if (thrown instanceof SluiceException known && isAnswer(known)) {
      return new TransportException(
          Fault.valueOf(known.code().name()),
          String.valueOf(known.getMessage()),
          null,
          known.applicationCode(),
          false);
    }

    if (thrown instanceof TransportException own) {
      return own.fault() == Fault.CODEC_FAILED ? peersCodecFailed(false) : own;
    }
    return new TransportException(
        otherwise,
        otherwise == Fault.HANDLER_FAILED
            ? "The peer's handler failed. The cause is in the peer's log."
            : "The peer's source failed. The cause was reported at the peer.");
  }
}
