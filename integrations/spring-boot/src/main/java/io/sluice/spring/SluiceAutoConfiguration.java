package io.sluice.spring;

import io.sluice.Node;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.micrometer.SluiceMetrics;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.rsocket.autoconfigure.RSocketServerAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Scope;
import org.springframework.core.env.Environment;

/**
 * Moves an application's RSocket routes and its {@code RSocketRequester} onto the address in {@code
 * sluice.rsocket.address}. They run on the application's {@link Node} bean, or else on one made
 * from its {@link Settings} bean or the properties under {@code sluice.rdma}. It also observes
 * calls, and reports health to the actuator.
 */
@AutoConfiguration(before = RSocketServerAutoConfiguration.class)
@Import({
  ServerConfiguration.class,
  RequesterConfiguration.class,
  ObservationConfiguration.class,
  HealthConfiguration.class
})
public final class SluiceAutoConfiguration {
  SluiceAutoConfiguration() {}

  @Bean(destroyMethod = "close")
  @ConditionalOnMissingBean
  Node sluiceNode(ObjectProvider<Settings> settings, Environment environment) {
    return Node.create(RdmaProperties.of(environment).settings(settings.getIfAvailable()));
  }

  /** Stands in for the observed builder, so that code which injects one runs without Micrometer. */
  @Bean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  @ConditionalOnMissingBean
  Service.Builder sluiceServiceBuilder() {
    return Service.builder();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(SluiceMetrics.class)
  static class MetricsConfiguration {
    @Bean
    @ConditionalOnMissingBean
    SluiceMetrics sluiceMetrics(Node node) {
      return new SluiceMetrics(node);
    }
  }
}
