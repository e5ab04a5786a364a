package io.sluice.transport.link;

import io.sluice.transport.TransportException;

/**
 * A link's orderly close. The initiator sends CLOSE (the acceptor asks for it with GOAWAY), the
 * acceptor answers CLOSE, the initiator sends CLOSED, and the acceptor disconnects. By then each
 * end knows that the other has read everything.
 */
public final class Farewell {
  private final boolean initiator;
  private boolean begun;
  private boolean peerAsked;
  private boolean peerSentClose;
  private boolean sentGoaway;
  private boolean sentClose;
  private boolean done;

  Farewell(boolean initiator) {
    this.initiator = initiator;
  }

  /** Sends no more data. The link's next flushes carry this end's steps. */
  public void begin() {
    begun = true;
  }

  public boolean begun() {
    return begun;
  }

  /** Whether the peer has sent its last data, and waits for this end to {@link #begin}. */
  public boolean peerIsClosing() {
    return peerAsked || peerSentClose;
  }

  /** Whether nothing was lost if the connection ends now. */
  public boolean isAgreed() {
    return sentClose && peerSentClose;
  }

  /** Whether this end should now disconnect. */
  public boolean isOver() {
    return done && !initiator;
  }

  boolean hasNext() {
    if (!begun) {
      return false;
    }
    if (initiator) {
      return !sentClose || (peerSentClose && !done);
    }
    return peerSentClose ? !sentClose : !sentGoaway;
  }

  int next() {
    if (!initiator && !peerSentClose) {
      sentGoaway = true;
      return Link.GOAWAY;
    }
    if (!sentClose) {
      sentClose = true;
      return Link.CLOSE;
    }
    done = true;
    return Link.CLOSED;
  }

  void onReceived(int kind) {
    if (kind == Link.GOAWAY && initiator) {
      peerAsked = true;
    } else if (kind == Link.CLOSE && (sentClose || !initiator)) {
      peerSentClose = true;
    } else if (kind == Link.CLOSED && sentClose && !initiator) {
      done = true;
    } else {
      throw TransportException.violation("sent a link message of kind " + kind + " out of turn");
    }
  }
}
