package io.sluice.transport.session;

import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A peer's request to connect, not yet answered. */
public final class ConnectRequest {
  private final ConnectionEvent request;
  private final Address peer;

  private Endpoint.@Nullable Detached detached;

  ConnectRequest(ConnectionEvent request) {
    this.request = request;
    peer = request.endpoint().peerAddress();
  }

  public Address peerAddress() {
    return peer;
  }

  ConnectionEvent request() {
    return request;
  }

  /** Refuses it, on the listener's poller, before any {@link #detach}. */
  public void refuse(TransportException why) {
    reject(request.endpoint(), why);
    request.endpoint().close();
  }

  static void reject(Endpoint endpoint, TransportException why) {
    try {
      endpoint.reject(Hello.encodeRefusal(why));
    } catch (VerbsException alreadyGone) {
      // The peer gave up or was answered already; closing the endpoint tells it all that is left.
    }
  }

  /** Frees it from the listener's poller, so that a session on another can accept it. */
  public void detach() {
    detached = request.endpoint().detach();
  }

  /** Drops a request that no session will accept. */
  public void discard() {
    if (detached == null) {
      request.endpoint().close();
    } else {
      detached.discard();
    }
  }

  Endpoint adoptOn(Poller poller) {
    if (detached == null) {
      return request.endpoint();
    }
    if (poller.isStopped()) {
      detached.discard();
      throw poller.stopCause();
    }
    return poller.fabric().adopt(detached);
  }
}
