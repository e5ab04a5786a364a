package io.sluice.transport.session;

import io.sluice.transport.TransportException;
import io.sluice.transport.link.Link;

/**
 * Where a connection is in its life. {@link Session} owns the state, which only moves down this
 * list.
 *
 * <p>In an orderly close the initiator sends CLOSE, which the acceptor can ask for with GOAWAY. The
 * acceptor answers CLOSE, the initiator sends CLOSED, and the acceptor disconnects. By then each
 * end knows that the other has read everything.
 */
public enum SessionState {
  /** The handshake, which includes the proof of the secret. */
  CONNECTING,
  /** The peer's proof was wrong, and it has been told to go away. */
  REFUSING,
  OPEN,
  /** What is under way may finish, until the grace period ends. */
  DRAINING,
  /** The streams have ended, and their last frames go out before this end asks to close. */
  CLOSING,
  /** This end has asked to close, and waits for the peer's CLOSE. */
  CLOSE_SENT,
  /** The peer has sent its CLOSE, and this end owes the answer. */
  CLOSE_RECEIVED,
  /** This end has answered, and waits for the last word or the disconnect. */
  CLOSE_ANSWERED,
  /** The queue pair has flushed, and the connection manager gets a moment to say why. */
  LINGERING,
  /** It is disconnected. A completion that is still to be polled may give a more exact cause. */
  LOST,
  /** The cause is settled. What has arrived is still delivered, and then everything is freed. */
  ENDING,
  /** As {@link #ENDING}, but nothing more is delivered, since it could follow a gap or a lie. */
  ABORTING,
  CLOSED;

  @SuppressWarnings("EnumOrdinal") // The order of the list is the order of a life.
  boolean isBefore(SessionState other) {
    return ordinal() < other.ordinal();
  }

  /** Whether writes have stopped for good. */
  public boolean isEnding() {
    return !isBefore(LINGERING);
  }

  /** Whether each end has had the other's CLOSE or will have it, so that nothing was lost. */
  public boolean isAgreed(boolean initiator) {
    return this == CLOSE_ANSWERED || (this == CLOSE_RECEIVED && initiator);
  }

  /** Whether this end has a step of the close to send, once its last frames are out. */
  public boolean owesClose() {
    return this == CLOSING || this == CLOSE_RECEIVED;
  }

  /** The kind of that message. */
  public int closeMessage(boolean initiator) {
    if (this == CLOSING) {
      return initiator ? Link.CLOSE : Link.GOAWAY;
    }
    return initiator ? Link.CLOSED : Link.CLOSE;
  }

  public SessionState afterSendingClose() {
    return this == CLOSING ? CLOSE_SENT : CLOSE_ANSWERED;
  }

  /**
   * The state after a step of the close has come on an open connection.
   *
   * @throws TransportException if it came out of turn
   */
  public SessionState afterReceiving(int kind, boolean initiator) {
    if (kind == Link.GOAWAY && initiator) {
      return isBefore(CLOSING) ? CLOSING : this;
    }
    if (kind == Link.CLOSE && (initiator ? this == CLOSE_SENT : isBefore(CLOSE_RECEIVED))) {
      return CLOSE_RECEIVED;
    }
    if (kind == Link.CLOSED && !initiator && this == CLOSE_ANSWERED) {
      return ENDING;
    }
    throw TransportException.violation("sent a link message of kind " + kind + " out of turn");
  }
}
