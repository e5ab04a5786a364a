package io.sluice.verbs;

/** Receives a fabric's events during {@link Fabric#pollEvents}. */
@FunctionalInterface
public interface EventHandler {
  /** The connection manager has news of an endpoint. */
  void onConnectionEvent(ConnectionEvent event);

  /** A device, port or queue changed state outside any work request. */
  default void onAsyncEvent(AsyncEvent event) {}

  /** An armed queue got an entry, and is no longer armed. It may be empty again by now. */
  default void onCompletionEvent(CompletionQueue queue) {}
}
