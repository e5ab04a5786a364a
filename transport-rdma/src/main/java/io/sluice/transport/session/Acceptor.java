package io.sluice.transport.session;

import io.sluice.transport.poller.Events;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ServiceType;
import java.util.function.Consumer;

/** A listening address on a poller. Poller only. */
public final class Acceptor implements Events.Owner {
  private static final int BACKLOG = 1024;

  private final Poller poller;
  private final Consumer<ConnectRequest> onRequest;
  private final Listener listener;
  private final Address address;

  /** {@code onRequest} must refuse each request, or have a session accept it. */
  public Acceptor(Poller poller, Address wanted, Consumer<ConnectRequest> onRequest) {
    if (poller.isStopped()) {
      throw Session.nodeClosed();
    }
    this.poller = poller;
    this.onRequest = onRequest;
    listener = poller.fabric().listen(wanted, BACKLOG, ServiceType.RELIABLE);
    address = listener.address();
    poller.events().add(listener, this);
  }

  public Address address() {
    return address;
  }

  @Override
  public void onEvent(ConnectionEvent event) {
    try {
      onRequest.accept(new ConnectRequest(event));
    } catch (RuntimeException e) {
      event.endpoint().close();
      Poller.report(e);
    }
  }

  @Override
  public void onPollerStopping() {
    close();
  }

  public void close() {
    poller.events().remove(listener);
    listener.close();
  }
}
