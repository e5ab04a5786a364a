package io.sluice.verbs.conformance;

import static io.sluice.verbs.ConnectionEvent.Type.CONNECT_REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.EventHandler;
import io.sluice.verbs.Fabric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One fabric, and the events that it has given which no test has taken yet. */
final class Host implements EventHandler {
  final Rig rig;
  final Fabric fabric;
  final List<ConnectionEvent> connectionEvents = new ArrayList<>();
  final List<AsyncEvent> asyncEvents = new ArrayList<>();
  final List<CompletionQueue> completionEvents = new ArrayList<>();
  boolean takesEvents = true;

  Host(Rig rig, Fabric fabric) {
    this.rig = rig;
    this.fabric = fabric;
  }

  int turn() {
    return fabric.progress() + (takesEvents ? fabric.pollEvents(this) : 0);
  }

  ConnectionEvent request() {
    return take("a connect request", event -> event.type() == CONNECT_REQUEST);
  }

  ConnectionEvent next(Endpoint endpoint) {
    return take("an endpoint's next event", event -> event.endpoint().equals(endpoint));
  }

  ConnectionEvent expect(Endpoint endpoint, ConnectionEvent.Type type) {
    ConnectionEvent event = take(type.name(), any -> any.endpoint().equals(endpoint));
    assertThat(event.type()).as("%s", event).isEqualTo(type);
    return event;
  }

  private ConnectionEvent take(String awaited, Predicate<ConnectionEvent> wanted) {
    rig.until(awaited, () -> connectionEvents.stream().anyMatch(wanted));
    ConnectionEvent event = connectionEvents.stream().filter(wanted).findFirst().orElseThrow();
    connectionEvents.remove(event);
    return event;
  }

  long count(AsyncEvent.Type type, Object source) {
    return asyncEvents.stream()
        .filter(event -> event.type() == type && event.source().equals(source))
        .count();
  }

  void await(AsyncEvent.Type type, Object source) {
    rig.until(type.name(), () -> count(type, source) > 0);
  }

  @Override
  public void onConnectionEvent(ConnectionEvent event) {
    connectionEvents.add(event);
  }

  @Override
  public void onAsyncEvent(AsyncEvent event) {
    asyncEvents.add(event);
  }

  @Override
  public void onCompletionEvent(CompletionQueue queue) {
    completionEvents.add(queue);
  }

  @Override
  public String toString() {
    return "events " + connectionEvents + " and " + asyncEvents;
  }
}
