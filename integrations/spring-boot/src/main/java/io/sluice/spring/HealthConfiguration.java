package io.sluice.spring;

import io.sluice.Client;
import io.sluice.Server;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.CompositeReactiveHealthContributor;
import org.springframework.boot.health.contributor.ReactiveHealthContributor;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives the actuator the component {@code sluice}, with a part for each server and client. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ReactiveHealthIndicator.class)
class HealthConfiguration {
  @Bean
  @ConditionalOnEnabledHealthIndicator("sluice")
  @ConditionalOnMissingBean(name = {"sluiceHealthIndicator", "sluiceHealthContributor"})
  ReactiveHealthContributor sluiceHealthContributor(
      ListableBeanFactory beans, ObjectProvider<RouteServerFactory> routes) {
    Map<String, ReactiveHealthIndicator> parts = new TreeMap<>();
    singletons(beans, Client.class)
        .forEach((name, client) -> parts.put(name, () -> HealthChecks.of(client)));
    singletons(beans, Server.class)
        .forEach((name, server) -> parts.put(name, () -> HealthChecks.of(server)));
    routes.stream()
        .filter(RouteServerFactory::hasRoutes)
        .forEach(factory -> parts.put("sluiceRSocketServer", () -> HealthChecks.of(factory)));
    return CompositeReactiveHealthContributor.fromMap(parts);
  }

  /** Asking for a prototype would open a client or server that nobody uses or closes. */
  private static <T> Map<String, T> singletons(ListableBeanFactory beans, Class<T> type) {
    return beans.getBeansOfType(type, false, true);
  }
}
