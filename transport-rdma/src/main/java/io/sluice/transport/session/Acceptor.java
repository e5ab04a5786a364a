package io.sluice.transport.session;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Events;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ServiceType;
import java.time.Duration;
import java.util.function.Consumer;

/** A listening address on a poller. Poller only. */
public final class Acceptor implements Events.Owner {
  private static final int BACKLOG = 1024;

  private final Poller poller;
  private final Consumer<ConnectRequest> onRequest;
  private final Consumer<TransportException> onFailed;
  private final Listener listener;
  private final Address address;

  /**
   * {@code onRequest} must refuse each request, or have a session accept it. {@code onFailed} is
   * told if the poller dies or the device goes.
   */
  public Acceptor(
      Poller poller,
      Address wanted,
      Duration handshakeTimeout,
      Consumer<ConnectRequest> onRequest,
      Consumer<TransportException> onFailed) {
    if (poller.isStopped()) {
      throw poller.stopCause();
    }
    this.poller = poller;
    this.onRequest = onRequest;
    this.onFailed = onFailed;
    listener = poller.fabric().listen(wanted, BACKLOG, ServiceType.RELIABLE, handshakeTimeout);
    address = listener.address();
    poller.events().add(listener, this);
  }

  public Address address() {
    return address;
  }

  @Override
  public void onEvent(ConnectionEvent event) {
    switch (event.type()) {
      case CONNECT_REQUEST -> onRequest(event);
      case DEVICE_REMOVAL ->
          fail("The listener's RDMA device was removed. Restore it, then listen again.");
      case ADDR_CHANGE ->
          fail("The listener's address moved to another RDMA device. Listen again.");
      default -> {}
    }
  }

  /** Closes first, since the kernel holds up the device's removal until the listener has gone. */
  private void fail(String why) {
    close();
    onFailed.accept(new TransportException(Fault.DEVICE_FAILED, why));
  }

  private void onRequest(ConnectionEvent event) {
    try {
      onRequest.accept(new ConnectRequest(event));
    } catch (Throwable thrown) {
      event.endpoint().close();
      throw thrown;
    }
  }

  @Override
  public void onPollerStopping() {
    poller.contain(this::close);
    TransportException cause = poller.stopCause();
    if (cause.fault() != Fault.CLOSED) {
      onFailed.accept(cause);
    }
  }

  public void close() {
    poller.events().remove(listener);
    listener.close();
  }
}
