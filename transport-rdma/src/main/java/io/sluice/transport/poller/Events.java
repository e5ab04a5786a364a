package io.sluice.transport.poller;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.EventHandler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Routes a fabric's events to whoever owns the endpoint or listener that they are about. */
public final class Events implements EventHandler {
  private final Map<Object, Owner> owners = new LinkedHashMap<>();
  private final Completions completions;

  /** The owner of an endpoint or a listener. */
  public interface Owner {
    void onEvent(ConnectionEvent event);

    /** Frees everything at once, because the poller is stopping. */
    void onPollerStopping();
  }

  Events(Completions completions) {
    this.completions = completions;
  }

  public void add(Object endpointOrListener, Owner owner) {
    owners.put(endpointOrListener, owner);
  }

  public void remove(Object endpointOrListener) {
    owners.remove(endpointOrListener);
  }

  @Override
  public void onConnectionEvent(ConnectionEvent event) {
    boolean request = event.type() == ConnectionEvent.Type.CONNECT_REQUEST;
    Owner owner = owners.get(request ? event.listener() : event.endpoint());
    if (owner != null) {
      owner.onEvent(event);
    } else if (request) {
      event.endpoint().close();
    }
  }

  @Override
  public void onAsyncEvent(AsyncEvent event) {
    // A queue pair's own failure also flushes its receives, and its owner learns of it that way.
    if (event.type() == AsyncEvent.Type.CQ_ERR) {
      completions.onOverrun(event.source());
    }
  }

  @Override
  public void onCompletionEvent(CompletionQueue queue) {
    completions.onEvent(queue);
  }

  void stopAll() {
    List.copyOf(owners.values()).forEach(Owner::onPollerStopping);
  }
}
