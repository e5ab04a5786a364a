package io.sluice.spring;

import io.rsocket.core.RSocketServer;
import io.sluice.Node;
import io.sluice.rsocket.SluiceRSocketTransport;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.rsocket.autoconfigure.RSocketProperties;
import org.springframework.boot.rsocket.context.RSocketServerBootstrap;
import org.springframework.boot.rsocket.server.RSocketServerCustomizer;
import org.springframework.boot.rsocket.server.RSocketServerFactory;
import org.springframework.boot.web.server.Ssl;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.messaging.rsocket.annotation.support.RSocketMessageHandler;
import org.springframework.util.unit.DataSize;

/** Replaces Boot's RSocket server with one on Sluice. */
@Configuration(proxyBeanMethods = false)
@Conditional(SluiceProperties.HasServerAddress.class)
@EnableConfigurationProperties(RSocketProperties.class)
class ServerConfiguration {
  @Bean
  RouteServerFactory sluiceRSocketServerFactory(
      Node node,
      Environment environment,
      RSocketProperties boot,
      RSocketMessageHandler routes,
      ObjectProvider<RSocketServerCustomizer> customizers) {
    SluiceRSocketTransport transport = SluiceProperties.of(environment).server(node);
    if (Ssl.isEnabled(boot.getServer().getSsl())) {
      throw new IllegalStateException(
          "spring.rsocket.server.ssl asks for TLS, which does not apply to the Sluice address "
              + transport
              + ". Set spring.rsocket.server.ssl.enabled=false, or remove the address.");
    }
    return new RouteServerFactory(
        routes,
        acceptor -> {
          RSocketServer server = RSocketServer.create(acceptor);
          DataSize fragmentSize = boot.getServer().getFragmentSize();
          if (fragmentSize != null) {
            server.fragment(Math.toIntExact(fragmentSize.toBytes()));
          }
          customizers.orderedStream().forEach(customizer -> customizer.customize(server));
          return server.bind(transport);
        });
  }

  /** Boot declares this only when it has a port to listen on. */
  @Bean
  @ConditionalOnMissingBean
  RSocketServerBootstrap sluiceRSocketServerBootstrap(
      RSocketServerFactory factory, RSocketMessageHandler routes) {
    return new RSocketServerBootstrap(factory, routes.responder());
  }
}
