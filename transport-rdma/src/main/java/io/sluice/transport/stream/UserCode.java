package io.sluice.transport.stream;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;

/**
 * A stream's source or sink, which runs a user's codec, handler or subscriber. Whoever calls into
 * one hands whatever it throws to {@link #contain}. That is the one boundary: nothing thrown by a
 * user gets past it to the parser, the connection or another stream.
 */
public interface UserCode {
  /** Fails the stream with what its user code threw. */
  void onThrown(Throwable thrown);

  /**
   * Gives {@code thrown} back to the code that threw it.
   *
   * @throws TransportException if it is a violation, by which a sink blames the peer instead
   */
  static void contain(UserCode culprit, Throwable thrown) {
    if (thrown instanceof TransportException own && own.fault() == Fault.PROTOCOL_VIOLATION) {
      throw own;
    }
    try {
      culprit.onThrown(thrown);
    } catch (Throwable again) {
      Poller.report(again);
    }
  }
}
