package io.sluice.transport.session;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Why a connection failed to open or was lost, in words. An acceptor has dialled no address. */
final class Causes {
  /** The status of a disconnect whose cause is a malformed packet. */
  private static final int EPROTO = -71;

  private Causes() {}

  static TransportException cannotConnect(@Nullable Address dialled, Fault fault, String why) {
    return new TransportException(
        fault,
        (dialled == null ? "A peer's handshake failed: " : "Cannot connect to " + dialled + ": ")
            + why);
  }

  static TransportException rejected(@Nullable Address dialled, ConnectionEvent event) {
    TransportException reason =
        dialled == null ? null : Hello.decodeRefusal(event.privateData(), dialled);
    return reason != null ? reason : cannotConnect(dialled, Fault.UNAVAILABLE, event.explanation());
  }

  static TransportException timedOut(@Nullable Address dialled, Duration timeout) {
    return cannotConnect(
        dialled,
        Fault.UNAVAILABLE,
        "the handshake did not finish within "
            + timeout.toMillis()
            + " ms. Check that a Sluice node runs there, or raise connectTimeout.");
  }

  static TransportException hungUp(Address dialled) {
    return cannotConnect(
        dialled,
        Fault.UNAVAILABLE,
        "it hung up in the handshake. It has exited, or has reached its maxHandshakes,"
            + " its maxConnections or a limit on memory. See its log, then try again.");
  }

  static TransportException disconnected(ConnectionEvent event) {
    if (event.status() == EPROTO) {
      return new TransportException(Fault.PROTOCOL_VIOLATION, event.explanation());
    }
    String why =
        event.status() != 0 && !event.explanation().isEmpty()
            ? event.explanation()
            : "the peer exited or disconnected without closing. Check the peer, then reconnect.";
    return new TransportException(Fault.CONNECTION_LOST, "The connection was lost: " + why);
  }

  static TransportException deviceRemoved() {
    return new TransportException(
        Fault.DEVICE_FAILED, "The RDMA device was removed. Restore it, then reconnect.");
  }
}
