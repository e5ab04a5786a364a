package io.sluice.softnic;

import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import org.jspecify.annotations.Nullable;

/** Queues the connection events of one endpoint. */
final class EndpointEvents {
  static final byte[] NO_DATA = new byte[0];

  private final SoftEndpoint endpoint;
  private final SoftFabric fabric;

  EndpointEvents(SoftEndpoint endpoint) {
    this.endpoint = endpoint;
    fabric = endpoint.fabric;
  }

  void raise(ConnectionEvent.Type kind, int status, String explanation) {
    raise(kind, status, explanation, NO_DATA, null);
  }

  void raise(
      ConnectionEvent.Type kind,
      int status,
      String explanation,
      byte[] data,
      ConnectionEvent.@Nullable Destination destination) {
    ConnectionEvent event =
        new ConnectionEvent(kind, endpoint, null, status, explanation, data, 0, 0, destination);
    fabric.raise(endpoint, handler -> handler.onConnectionEvent(event));
  }

  /** Runs {@code onAnnounced} as the handler gets the request. */
  void raiseRequest(SoftListener listener, ConnectParameters terms, Runnable onAnnounced) {
    ConnectionEvent event =
        new ConnectionEvent(
            ConnectionEvent.Type.CONNECT_REQUEST,
            endpoint,
            listener,
            0,
            "",
            terms.privateData(),
            /* responderResources= */ terms.initiatorDepth(),
            /* initiatorDepth= */ terms.responderResources(),
            null);
    fabric.raise(
        endpoint,
        handler -> {
          onAnnounced.run();
          handler.onConnectionEvent(event);
        });
  }

  void raiseDisconnected(RcTransport transport, int status, String explanation) {
    ConnectionEvent event =
        new ConnectionEvent(
            ConnectionEvent.Type.DISCONNECTED,
            endpoint,
            null,
            status,
            explanation,
            NO_DATA,
            0,
            0,
            null);
    Runnable raise =
        () ->
            fabric.raise(
                endpoint,
                handler -> {
                  handler.onConnectionEvent(event);
                  // Afterwards, so that the explanation comes before the failed sends.
                  synchronized (fabric.lock) {
                    transport.requester.onPeerGone();
                  }
                });
    if (fabric.simulator != null && fabric.simulator.defers(false)) {
      fabric.simulator.defer(false, raise);
    } else {
      raise.run();
    }
  }
}
