package io.sluice.spring;

import io.micrometer.observation.ObservationRegistry;
import io.sluice.Caller;
import io.sluice.Client;
import io.sluice.micrometer.SluiceObservations;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Replaces each {@link Client} bean that a node made with one whose calls are observed. */
final class ClientObserver implements BeanPostProcessor {
  private final ObjectProvider<ObservationRegistry> registries;

  ClientObserver(ObjectProvider<ObservationRegistry> registries) {
    this.registries = registries;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof Client client) || !isMadeByNode(client)) {
      return bean;
    }
    ObservationRegistry registry = registries.getIfUnique();
    return registry == null ? client : observed(client, registry);
  }

  /** Any other client may be injected by its class, or wrap one that is already observed. */
  private static boolean isMadeByNode(Client client) {
    return client.getClass().getName().startsWith("io.sluice.internal.");
  }

  /** An interceptor gives only a {@link Caller}, so the client still does all the rest. */
  private static Object observed(Client client, ObservationRegistry registry) {
    Caller caller = client.withInterceptor(SluiceObservations.client(registry));
    MethodInterceptor advice =
        call ->
            call.getMethod().getDeclaringClass() == Caller.class
                ? AopUtils.invokeJoinpointUsingReflection(
                    caller, call.getMethod(), call.getArguments())
                : call.proceed();
    ProxyFactory proxy = new ProxyFactory(Client.class, advice);
    proxy.setTarget(client);
    return proxy.getProxy();
  }
}
