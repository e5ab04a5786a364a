package io.sluice.spring;

import io.sluice.Client;
import io.sluice.Client.State;
import io.sluice.Server;
import java.time.Duration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import reactor.core.publisher.Mono;

/**
 * The health of servers and clients, in the actuator's terms. No call is made, since a service's
 * interceptors could refuse it, and a client would ask only one of its servers.
 */
final class HealthChecks {
  /** Under the one second that Kubernetes gives a probe by default. */
  private static final Duration CONNECT_WAIT = Duration.ofMillis(500);

  private HealthChecks() {}

  /** Watching a client makes it connect, so one that has made no call yet is still checked. */
  static Mono<Health> of(Client client) {
    return client
        .states()
        .filter(state -> state != State.CONNECTING)
        .next()
        .timeout(CONNECT_WAIT, Mono.just(State.CONNECTING))
        .map(state -> Health.status(statusOf(state)).withDetail("state", state).build());
  }

  static Mono<Health> of(Server server) {
    return ofServer(server.address(), server.onClose());
  }

  static Mono<Health> of(RouteServerFactory routes) {
    return routes
        .running()
        .map(server -> ofServer(server.address(), server.onClose()))
        .orElseGet(() -> Mono.just(Health.outOfService().build()));
  }

  /** UNKNOWN would not do for CONNECTING, since it leaves the application's status UP. */
  private static Status statusOf(State state) {
    return switch (state) {
      case READY -> Status.UP;
      case CONNECTING, FAILING -> Status.DOWN;
      case CLOSED -> Status.OUT_OF_SERVICE;
    };
  }

  /** A server that has ended says so on subscription, and so comes ahead of UP. */
  private static Mono<Health> ofServer(String address, Mono<Void> onClose) {
    return onClose
        .then(Mono.fromSupplier(Health::outOfService))
        .onErrorResume(failure -> Mono.just(Health.down().withException(failure)))
        .or(Mono.fromSupplier(Health::up))
        .map(health -> health.withDetail("address", address).build());
  }
}
