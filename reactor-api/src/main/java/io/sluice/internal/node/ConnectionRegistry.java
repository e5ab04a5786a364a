package io.sluice.internal.node;

import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.Counters;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A node's connections: how many there may be, which there are, and their counters summed. Any
 * thread.
 */
final class ConnectionRegistry implements Counters {

  private final int maxConnections;
  private final int maxHandshakes;
  private final Set<BaseConnection> live = new LinkedHashSet<>();
  private final Map<Counter, Long> ofClosed = new EnumMap<>(Counter.class);
  private final AtomicInteger handshakes = new AtomicInteger();

  ConnectionRegistry(NodeSettings settings) {
    maxConnections = settings.maxConnections();
    maxHandshakes = settings.maxHandshakes();
  }

  /** Counts a connection until it closes, or refuses it. */
  void admit(BaseConnection connection, boolean incoming) {
    synchronized (this) {
      if (live.size() == maxConnections) {
        throw TransportException.refusal(
            Fault.LIMIT_REACHED,
            "The node has its "
                + maxConnections
                + " connections. Close some, or raise maxConnections.");
      }
      if (incoming && handshakes.get() == maxHandshakes) {
        throw TransportException.refusal(
            Fault.LIMIT_REACHED,
            "The node has "
                + maxHandshakes
                + " handshakes under way. Try again, or raise maxHandshakes.");
      }
      live.add(connection);
      handshakes.addAndGet(incoming ? 1 : 0);
    }
    if (incoming) {
      connection
          .onOpened()
          .subscribe(null, _ -> handshakes.decrementAndGet(), handshakes::decrementAndGet);
    }
    connection.onClose().subscribe(null, _ -> retire(connection), () -> retire(connection));
  }

  private synchronized void retire(BaseConnection connection) {
    live.remove(connection);
    for (Counter counter : Counter.values()) {
      ofClosed.merge(counter, counter.isGauge() ? 0 : connection.count(counter), Long::sum);
    }
  }

  @Override
  public synchronized long get(Counter counter) {
    return ofClosed.getOrDefault(counter, 0L)
        + live.stream().mapToLong(connection -> connection.count(counter)).sum();
  }

  synchronized List<BaseConnection> open() {
    return live.stream().filter(BaseConnection::isOpen).toList();
  }

  List<Connection> connections() {
    return open().stream()
        .filter(Connection.class::isInstance)
        .map(Connection.class::cast)
        .toList();
  }
}
