package io.sluice.spring;

import io.sluice.rsocket.SluiceRSocketTransport;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.messaging.rsocket.RSocketRequester;

/**
 * Makes every {@link RSocketRequester.Builder} bean connect over Sluice where the application's
 * code names a TCP or WebSocket server. A transport that the code gives itself is left alone.
 */
final class RequesterRedirect implements BeanPostProcessor {
  private static final Log LOG = LogFactory.getLog(RequesterRedirect.class);

  private final Supplier<SluiceRSocketTransport> transport;
  private @Nullable List<Object> replaced;

  RequesterRedirect(Supplier<SluiceRSocketTransport> transport) {
    this.transport = transport;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof RSocketRequester.Builder builder)) {
      return bean;
    }
    ProxyFactory proxy = new ProxyFactory(builder);
    proxy.addAdvice((MethodInterceptor) call -> redirect(builder, call));
    return proxy.getProxy();
  }

  @SuppressWarnings("deprecation") // Applications still call the connect methods.
  private @Nullable Object redirect(RSocketRequester.Builder builder, MethodInvocation call)
      throws Throwable {
    return switch (call.getMethod().getName()) {
      case "tcp", "websocket" -> builder.transport(insteadOf(call));
      case "connectTcp", "connectWebSocket" -> builder.connect(insteadOf(call));
      default -> call.proceed();
    };
  }

  /** One address stands for one server: calls meant for another must not end up there. */
  private synchronized SluiceRSocketTransport insteadOf(MethodInvocation call) {
    List<Object> server = Arrays.asList(call.getArguments());
    SluiceRSocketTransport sluice = transport.get();
    if (replaced == null) {
      replaced = server;
      LOG.info("RSocket requests for " + server + " go to " + sluice);
    } else if (!replaced.equals(server)) {
      throw new IllegalStateException(
          ("The application connects to two RSocket servers, %s and %s, but %s can stand for only"
                  + " one. Set only sluice.rsocket.server-address, and pass a SluiceRSocketTransport to"
                  + " the builder's transport method for each server that is on Sluice.")
              .formatted(replaced, server, sluice));
    }
    return sluice;
  }
}
