package io.sluice.spring;

import io.rsocket.SocketAcceptor;
import io.sluice.rsocket.CloseableServer;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.rsocket.server.RSocketServerFactory;
import org.springframework.messaging.rsocket.annotation.support.RSocketMessageHandler;
import reactor.core.publisher.Mono;

/** Makes the {@link RouteServer}, and keeps it at hand, since Boot does not make it a bean. */
final class RouteServerFactory implements RSocketServerFactory {
  private final RSocketMessageHandler routes;
  private final Function<SocketAcceptor, Mono<CloseableServer>> bind;
  private volatile @Nullable RouteServer server;

  RouteServerFactory(
      RSocketMessageHandler routes, Function<SocketAcceptor, Mono<CloseableServer>> bind) {
    this.routes = routes;
    this.bind = bind;
  }

  @Override
  public RouteServer create(SocketAcceptor acceptor) {
    RouteServer created = new RouteServer(bind.apply(acceptor), hasRoutes());
    server = created;
    return created;
  }

  boolean hasRoutes() {
    return !routes.getHandlerMethods().isEmpty();
  }

  Optional<CloseableServer> running() {
    return Optional.ofNullable(server).map(RouteServer::running);
  }
}
