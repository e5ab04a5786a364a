package io.sluice.spring;

import io.sluice.Node;
import io.sluice.rsocket.SluiceRSocketTransport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.unit.DataSize;

/** The properties under {@code sluice.rsocket}. A blank address counts as none. */
record SluiceProperties(
    @Nullable String address,
    @Nullable String serverAddress,
    @Nullable String requesterAddress,
    @Nullable DataSize maxQueuedBytes) {

  static SluiceProperties of(Environment environment) {
    return Binder.get(environment).bindOrCreate("sluice.rsocket", SluiceProperties.class);
  }

  SluiceRSocketTransport server(Node node) {
    return transport(node, orAddress(serverAddress));
  }

  SluiceRSocketTransport requester(Node node) {
    return transport(node, orAddress(requesterAddress));
  }

  private String orAddress(@Nullable String specific) {
    if (specific != null && !specific.isBlank()) {
      return specific;
    }
    return address == null ? "" : address;
  }

  private SluiceRSocketTransport transport(Node node, String at) {
    SluiceRSocketTransport transport = SluiceRSocketTransport.create(node, at);
    return maxQueuedBytes == null
        ? transport
        : transport.withMaxQueuedBytes(maxQueuedBytes.toBytes());
  }

  static final class HasServerAddress implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      SluiceProperties properties = of(context.getEnvironment());
      return !properties.orAddress(properties.serverAddress).isBlank();
    }
  }

  static final class HasRequesterAddress implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      SluiceProperties properties = of(context.getEnvironment());
      return !properties.orAddress(properties.requesterAddress).isBlank();
    }
  }
}
