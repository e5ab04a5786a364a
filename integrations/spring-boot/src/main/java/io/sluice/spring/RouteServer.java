package io.sluice.spring;

import static java.util.Objects.requireNonNull;

import io.sluice.rsocket.CloseableServer;
import io.sluice.verbs.Address;
import java.net.InetSocketAddress;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.rsocket.server.RSocketServer;
import reactor.core.publisher.Mono;

/**
 * The server of an application's routes, as Boot starts and stops it. Without routes it does not
 * listen, so that a client can share its server's property.
 */
final class RouteServer implements RSocketServer {
  private static final Log LOG = LogFactory.getLog(RouteServer.class);

  private final Mono<CloseableServer> bind;
  private final boolean hasRoutes;
  private volatile @Nullable CloseableServer server;

  RouteServer(Mono<CloseableServer> bind, boolean hasRoutes) {
    this.bind = bind;
    this.hasRoutes = hasRoutes;
  }

  @Override
  public void start() {
    if (!hasRoutes) {
      LOG.info("There are no RSocket routes, so nothing listens on Sluice");
      return;
    }
    CloseableServer started = requireNonNull(bind.block());
    server = started;
    LOG.info("RSocket routes listen on " + started.address());
    // Pollers are daemons, so nothing else would keep the JVM running.
    Thread.ofPlatform().daemon(false).name("sluice-rsocket").start(() -> started.onClose().block());
  }

  @Override
  public void stop() {
    CloseableServer running = server;
    server = null;
    if (running != null) {
      running.dispose();
      running.onClose().onErrorComplete().block();
    }
  }

  /** Null before the start and after the stop. */
  @Nullable CloseableServer running() {
    return server;
  }

  /** Boot takes null to mean stopped, so a name without a port is given as a host with port 0. */
  @Override
  public @Nullable InetSocketAddress address() {
    CloseableServer running = server;
    if (running == null) {
      return null;
    }
    Address address = Address.parse(running.address());
    return InetSocketAddress.createUnresolved(address.name(), address.port());
  }
}
