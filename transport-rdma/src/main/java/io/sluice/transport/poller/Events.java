package io.sluice.transport.poller;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.EventHandler;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Routes a fabric's events to whoever owns the endpoint or listener that they are about. */
public final class Events extends Signal implements EventHandler {
  private final Map<Object, Owner> owners = new LinkedHashMap<>();
  private final ArrayDeque<ConnectionEvent> waiting = new ArrayDeque<>();
  private final Poller poller;

  /** The owner of an endpoint or a listener, or of work that the poller's end must not strand. */
  public interface Owner {
    default void onEvent(ConnectionEvent event) {}

    /** Frees everything at once, for the poller's {@link Poller#stopCause}. */
    void onPollerStopping();
  }

  Events(Poller poller) {
    this.poller = poller;
  }

  public void add(Object endpointOrListener, Owner owner) {
    owners.put(endpointOrListener, owner);
  }

  public void remove(Object endpointOrListener) {
    owners.remove(endpointOrListener);
  }

  @Override
  public void onConnectionEvent(ConnectionEvent event) {
    waiting.addLast(event);
    onSignal();
  }

  /** A burst of connects runs users' hooks and subscribers, so it is spread over turns. */
  @Override
  protected void onSignal() {
    while (!waiting.isEmpty() && !poller.budget().isSpent()) {
      route(waiting.removeFirst());
      poller.budget().spend(1);
    }
    if (!waiting.isEmpty()) {
      poller.raise(this);
    }
  }

  private void route(ConnectionEvent event) {
    boolean request = event.type() == ConnectionEvent.Type.CONNECT_REQUEST;
    Owner owner = owners.get(event.listener() != null ? event.listener() : event.endpoint());
    if (owner != null) {
      poller.contain(() -> owner.onEvent(event));
    } else if (request) {
      event.endpoint().close();
    }
  }

  @Override
  public void onAsyncEvent(AsyncEvent event) {
    // A queue pair's own failure also flushes its receives, and its owner learns of it that way.
    switch (event.type()) {
      case CQ_ERR -> poller.completions().onOverrun(event.source());
      case DEVICE_FATAL -> poller.completions().onDeviceFailed(event.source());
      case PORT_ERR -> poller.completions().onPortDown(event.source());
      default -> {}
    }
  }

  @Override
  public void onCompletionEvent(CompletionQueue queue) {
    poller.completions().onEvent(queue);
  }

  void stopAll() {
    waiting.clear();
    List.copyOf(owners.values()).forEach(owner -> poller.contain(owner::onPollerStopping));
  }
}
