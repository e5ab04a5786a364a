package io.sluice.internal.flow;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells the sources on one connection that it is shutting down, so that one with no end of its own,
 * such as a topic, does not use up the grace period. Any thread.
 */
public final class ShutdownNotice {
  /** A source that wants to know. */
  public interface Listener {
    void onShutdown();
  }

  private final Set<Listener> listeners = new LinkedHashSet<>();
  private boolean given;

  /** Returns false, and adds nothing, if the notice has been given. */
  synchronized boolean add(Listener listener) {
    return !given && listeners.add(listener);
  }

  synchronized void remove(Listener listener) {
    listeners.remove(listener);
  }

  public void give() {
    List<Listener> waiting;
    synchronized (this) {
      given = true;
      waiting = List.copyOf(listeners);
    }
    waiting.forEach(Listener::onShutdown);
  }
}
