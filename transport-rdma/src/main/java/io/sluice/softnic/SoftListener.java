package io.sluice.softnic;

import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ServiceType;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A listening address, and the handshakes that have come to it and not been answered. */
final class SoftListener extends SoftResource implements Listener {
  /** Unanswered handshakes that are kept, unless the backlog asks for more. */
  static final int MAX_HANDSHAKES = 1024;

  final ServiceType type;
  final Duration handshakeTimeout;
  private final Listener door;
  private final int limit;
  private final Set<SoftEndpoint> unanswered = new LinkedHashSet<>();

  SoftListener(
      SoftFabric fabric,
      Address address,
      int backlog,
      ServiceType type,
      Duration handshakeTimeout) {
    super(fabric, "listener");
    this.type = type;
    this.handshakeTimeout = handshakeTimeout;
    limit = Math.max(backlog, MAX_HANDSHAKES);
    door = fabric.wire.listen(address, limit, this::admit);
    open();
  }

  private PacketHandler admit(Circuit circuit) {
    if (unanswered.size() >= limit) {
      // The oldest silent peer makes way, so that silent peers cannot lock out the others.
      unanswered.stream()
          .filter(waiting -> waiting.connection.isSilent())
          .findFirst()
          .ifPresent(SoftEndpoint::destroy);
    }
    SoftEndpoint endpoint = SoftEndpoint.incoming(this, circuit);
    unanswered.add(endpoint);
    return endpoint.connection;
  }

  boolean isOverfull() {
    return unanswered.size() > limit;
  }

  void forget(SoftEndpoint endpoint) {
    unanswered.remove(endpoint);
  }

  @Override
  public Address address() {
    return door.address();
  }

  @Override
  void release() {
    door.close();
    List.copyOf(unanswered).stream()
        .filter(endpoint -> endpoint.connection.isUnannounced())
        .forEach(SoftEndpoint::destroy);
  }
}
