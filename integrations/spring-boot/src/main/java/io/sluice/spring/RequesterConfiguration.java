package io.sluice.spring;

import io.sluice.Node;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.messaging.rsocket.RSocketRequester;

/** Moves the application's requester onto Sluice, or gives it one that is there. */
@Configuration(proxyBeanMethods = false)
@Conditional(SluiceProperties.HasRequesterAddress.class)
class RequesterConfiguration {
  private RequesterConfiguration() {}

  @Bean
  static RequesterRedirect sluiceRequesterRedirect(
      ObjectProvider<Node> node, Environment environment) {
    // A post-processor is made before ordinary beans may be, so the node is looked up later.
    return new RequesterRedirect(
        () -> SluiceProperties.of(environment).requester(node.getObject()));
  }

  /** Connects when first used. */
  @Bean(destroyMethod = "dispose")
  @ConditionalOnMissingBean
  static RSocketRequester sluiceRSocketRequester(
      RSocketRequester.Builder builder, Node node, Environment environment) {
    return builder.transport(SluiceProperties.of(environment).requester(node));
  }
}
