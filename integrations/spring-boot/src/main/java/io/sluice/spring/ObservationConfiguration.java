package io.sluice.spring;

import io.micrometer.observation.ObservationRegistry;
import io.sluice.Service;
import io.sluice.micrometer.SluiceObservations;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;

/** Observes calls with the application's {@link ObservationRegistry}, if it has one. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(SluiceObservations.class)
class ObservationConfiguration {
  private ObservationConfiguration() {}

  @Bean
  static ClientObserver sluiceClientObserver(ObjectProvider<ObservationRegistry> registry) {
    return new ClientObserver(registry);
  }

  /** A service takes no interceptor once it is built, so the starter supplies the builder. */
  @Bean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  @ConditionalOnMissingBean
  static Service.Builder sluiceObservedServiceBuilder(
      ObjectProvider<ObservationRegistry> registry) {
    Service.Builder builder = Service.builder();
    registry.ifUnique(unique -> builder.intercept(SluiceObservations.server(unique)));
    return builder;
  }
}
