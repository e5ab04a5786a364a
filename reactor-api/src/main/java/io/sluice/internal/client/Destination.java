package io.sluice.internal.client;

import io.sluice.internal.call.Lane;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** One of the addresses that a client was given, and the servers that it stands for now. */
final class Destination {
  /** A name is looked up again this often while calls are made, and sooner if a server fails. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  private final Servers servers;
  private final Address address;
  private final Attempts lookUps;

  /** By socket for a name, since the addresses of one name are equal. */
  private Map<Object, Backend> backends = Map.of();

  private Disposable ageing = Disposables.disposed();
  private boolean stale;
  private boolean retired;

  Destination(Servers servers, Address address) {
    this.servers = servers;
    this.address = address;
    lookUps = new Attempts(servers, address);
    stale = address.needsLookUp();
    if (!stale) {
      backends = Map.of(address, new Backend(servers, address));
    }
  }

  Stream<Lane> lanes() {
    return backends.values().stream().map(Backend::lane).filter(Objects::nonNull);
  }

  /** Those of its servers, or with none known, those of its name. */
  Stream<Attempts> attempts() {
    return backends.isEmpty()
        ? Stream.of(lookUps)
        : backends.values().stream().map(backend -> backend.attempts);
  }

  /** Whether {@link #connect} would start anything. */
  boolean isIdle() {
    return (stale && !lookUps.isUnderWay()) || backends.values().stream().anyMatch(Backend::isIdle);
  }

  void connect() {
    for (Backend backend : backends.values()) {
      if (backend.isIdle()) {
        stale |= backend.attempts.hasFailed() && address.needsLookUp();
        backend.connect();
      } else {
        backend.attempts.hurryIfOverdue();
      }
    }
    if (stale && !lookUps.isUnderWay()) {
      lookUps.start(servers.network::lookUp, this::onLookedUp);
    }
  }

  private void onLookedUp(List<Address> found) {
    if (retired) {
      return;
    }
    Map<Object, Backend> gone = new LinkedHashMap<>(backends);
    backends = new LinkedHashMap<>();
    for (Address one : found) {
      Backend known = gone.remove(one.socket());
      backends.put(one.socket(), known != null ? known : new Backend(servers, one));
    }
    gone.values().forEach(Backend::retire);
    stale = false;
    ageing.dispose();
    ageing = servers.after(FRESH, () -> stale = true);
  }

  void retire() {
    retired = true;
    lookUps.stop();
    ageing.dispose();
    backends.values().forEach(Backend::retire);
  }
}
