package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.sluice.Client;
import io.sluice.ClientSettings;
import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.micrometer.SluiceMetrics;
import io.sluice.micrometer.SluiceObservations;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.actuate.endpoint.HealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.IndicatedHealthDescriptor;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.contributor.HealthContributorAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.rsocket.autoconfigure.RSocketMessagingAutoConfiguration;
import org.springframework.boot.rsocket.autoconfigure.RSocketStrategiesAutoConfiguration;
import org.springframework.boot.rsocket.context.RSocketServerBootstrap;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ActuatorTest {
  private static final Duration WAIT = Duration.ofSeconds(30);
  private static final Route.Call<String, String> ECHO =
      Route.call("echo", Codec.utf8(), Codec.utf8());

  private final String address = "shm://actuator-" + UUID.randomUUID();
  private final ApplicationContextRunner plain =
      new ApplicationContextRunner()
          .withPropertyValues("address=" + address)
          .withConfiguration(AutoConfigurations.of(SluiceAutoConfiguration.class));
  private final ApplicationContextRunner observed =
      plain
          .withUserConfiguration(Echo.class)
          .withConfiguration(
              AutoConfigurations.of(
                  ObservationAutoConfiguration.class,
                  MetricsAutoConfiguration.class,
                  SimpleMetricsExportAutoConfiguration.class));
  private final ApplicationContextRunner checked =
      plain.withConfiguration(
          AutoConfigurations.of(
              HealthContributorAutoConfiguration.class,
              HealthContributorRegistryAutoConfiguration.class,
              HealthEndpointAutoConfiguration.class));

  static class Echo {
    @Bean
    Server server(Node node, Service.Builder service, @Value("${address}") String address) {
      return node.serve(address, service.call(ECHO, (_, text) -> Mono.just(text)).build())
          .block(WAIT);
    }

    @Bean
    Client client(Node node, @Value("${address}") String address) {
      return node.client(address);
    }
  }

  static class Alias {
    @Bean
    Client alias(Client client) {
      return client;
    }
  }

  private static void assertEchoes(ApplicationContext context) {
    assertThat(context.getBean(Client.class).call(ECHO, "a").block(WAIT)).isEqualTo("a");
  }

  private static long count(ApplicationContext context, String name) {
    return context
        .getBean(MeterRegistry.class)
        .get(name)
        .tags("sluice.route", "echo", "sluice.outcome", "OK")
        .timer()
        .count();
  }

  private static HealthDescriptor health(ApplicationContext context, String part) {
    return context.getBean(HealthEndpoint.class).healthForPath("sluice", part);
  }

  private static void awaitStatus(ApplicationContext context, String part, Status status)
      throws InterruptedException {
    long end = System.nanoTime() + WAIT.toNanos();
    while (!health(context, part).getStatus().equals(status)) {
      assertThat(end - System.nanoTime())
          .as("time left for %s to be %s", part, status)
          .isPositive();
      Thread.sleep(20);
    }
  }

  @Test
  void clientBeansAndTheInjectedBuilderAreObservedOnce() {
    observed
        .withUserConfiguration(Alias.class)
        .run(
            context -> {
              Client client = context.getBean("client", Client.class);
              client.call(ECHO, "a").block(WAIT);
              client.withDeadline(WAIT).call(ECHO, "a").block(WAIT);
              context.getBean("alias", Client.class).call(ECHO, "a").block(WAIT);

              assertThat(count(context, "sluice.client")).isEqualTo(3);
              assertThat(count(context, "sluice.server")).isEqualTo(3);
              assertThat(client.states().blockFirst(WAIT)).isEqualTo(Client.State.READY);
              assertThat(context.getBean(Service.Builder.class))
                  .isNotSameAs(context.getBean(Service.Builder.class));
            });
  }

  @Test
  void bootsPropertyTurnsObservationsOff() {
    observed
        .withPropertyValues("management.observations.enable.sluice.client=false")
        .run(
            context -> {
              assertEchoes(context);
              assertThat(context.getBean(MeterRegistry.class).find("sluice.client").timers())
                  .isEmpty();
              assertThat(count(context, "sluice.server")).isOne();
            });
  }

  @Test
  void anApplicationRunsWithoutARegistryOrTheOptionalLibraries() {
    ApplicationContextRunner echo = plain.withUserConfiguration(Echo.class);
    echo.run(ActuatorTest::assertEchoes);
    echo.withBean(ObservationRegistry.class, ObservationRegistry::create)
        .withClassLoader(
            new FilteredClassLoader(
                SluiceObservations.class.getName(),
                SluiceMetrics.class.getName(),
                "org.springframework.boot.health"))
        .run(
            context -> {
              assertEchoes(context);
              assertThat(context).doesNotHaveBean(ClientObserver.class);
              assertThat(context).doesNotHaveBean("sluiceHealthContributor");
            });
  }

  @Test
  void healthFollowsAServerAndItsClientThroughARestart() {
    checked
        .withUserConfiguration(Echo.class)
        .run(
            context -> {
              awaitStatus(context, "client", Status.UP);
              assertThat(health(context, "server").getStatus()).isEqualTo(Status.UP);

              context.getBean(Server.class).close();
              assertThat(health(context, "server").getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
              awaitStatus(context, "client", Status.DOWN);
              assertThat(context.getBean(HealthEndpoint.class).health().getStatus())
                  .isEqualTo(Status.DOWN);

              Service refusing =
                  Service.builder()
                      .intercept((_, _) -> Flux.error(SluiceException.application(1, "No token.")))
                      .build();
              context.getBean(Node.class).serve(address, refusing).block(WAIT);
              awaitStatus(context, "client", Status.UP);

              context.getBean(Client.class).close();
              assertThat(health(context, "client").getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
            });
  }

  @Test
  void aClientThatHasNoAddressYetIsDown() {
    try (Node node = Node.create()) {
      Client waiting = node.client(ClientSettings.builder().addresses(Flux.never()).build());

      assertThat(HealthChecks.of(waiting).block(WAIT).getStatus()).isEqualTo(Status.DOWN);
    }
  }

  @Test
  void aServerWhoseDeviceFailedIsDownWithTheCause() {
    checked
        .withBean("failed", Server.class, FailedServer::new)
        .run(
            context -> {
              var health = (IndicatedHealthDescriptor) health(context, "failed");
              assertThat(health.getStatus()).isEqualTo(Status.DOWN);
              assertThat(health.getDetails()).containsEntry("address", "sim://failed");
              assertThat(health.getDetails().get("error")).asString().contains("Removed.");
            });
  }

  private static final class FailedServer implements Server {
    @Override
    public String address() {
      return "sim://failed";
    }

    @Override
    public Mono<Void> shutdown(Duration grace) {
      return onClose();
    }

    @Override
    public Mono<Void> onClose() {
      return Mono.error(new SluiceException(ErrorCode.DEVICE_FAILED, "Removed.", null, 0, false));
    }

    @Override
    public void close() {}
  }

  @Test
  void theRSocketServerIsCheckedOnlyIfItHasRoutes() {
    ApplicationContextRunner rsocket =
        checked
            .withPropertyValues("sluice.rsocket.server-address=" + address)
            .withConfiguration(
                AutoConfigurations.of(
                    RSocketStrategiesAutoConfiguration.class,
                    RSocketMessagingAutoConfiguration.class));
    rsocket.run(
        context -> {
          assertThat(health(context, "sluiceRSocketServer")).isNull();
          assertThat(context.getBean(HealthEndpoint.class).health().getStatus())
              .isEqualTo(Status.UP);
        });
    rsocket
        .withUserConfiguration(SluiceAutoConfigurationTest.Routes.class)
        .run(
            context -> {
              assertThat(health(context, "sluiceRSocketServer").getStatus()).isEqualTo(Status.UP);
              context.getBean(RSocketServerBootstrap.class).stop();
              assertThat(health(context, "sluiceRSocketServer").getStatus())
                  .isEqualTo(Status.OUT_OF_SERVICE);
            });
  }

  @Test
  void aPropertyTurnsHealthOff() {
    checked
        .withUserConfiguration(Echo.class)
        .withPropertyValues("management.health.sluice.enabled=false")
        .run(context -> assertThat(health(context, "client")).isNull());
  }
}
