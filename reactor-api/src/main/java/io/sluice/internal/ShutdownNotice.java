package io.sluice.internal;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Tells the sources on one connection that it is shutting down, so that one with no end of its own,
 * such as a topic, does not use up the grace period. They find it in their subscriber's context.
 * Any thread.
 */
public final class ShutdownNotice {
  /** A source that wants to know. */
  public interface Listener {
    void onShutdown();
  }

  private final Context context = Context.of(ShutdownNotice.class, this);
  private final Set<Listener> listeners = new LinkedHashSet<>();
  private boolean given;

  public static @Nullable ShutdownNotice in(ContextView context) {
    return context.getOrDefault(ShutdownNotice.class, null);
  }

  public Context context() {
    return context;
  }

  /** Tells {@code listener} at once if the notice has been given. */
  public void add(Listener listener) {
    synchronized (this) {
      if (!given) {
        listeners.add(listener);
        return;
      }
    }
    listener.onShutdown();
  }

  public synchronized void remove(Listener listener) {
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
