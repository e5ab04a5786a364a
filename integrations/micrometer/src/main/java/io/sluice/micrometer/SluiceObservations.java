package io.sluice.micrometer;

import static java.util.Objects.requireNonNull;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import io.sluice.CallInfo;
import io.sluice.ClientInterceptor;
import io.sluice.Route;
import io.sluice.ServerInterceptor;
import io.sluice.micrometer.CallObservation.Side;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * Interceptors that make one Micrometer observation of each call, and carry its trace in the call's
 * headers. Add them first, so that they also see what other interceptors refuse.
 */
public final class SluiceObservations {
  private SluiceObservations() {}

  /**
   * Observes each call as {@code sluice.client}. Its parent is the observation in the subscriber's
   * context, or else the one that is current on the subscribing thread.
   */
  public static ClientInterceptor client(ObservationRegistry registry) {
    requireNonNull(registry, "registry");
    return (route, call) -> registry.isNoop() ? call.apply(Map.of()) : send(registry, route, call);
  }

  /** Observes each handler as {@code sluice.server}, and puts that in the handler's context. */
  public static ServerInterceptor server(ObservationRegistry registry) {
    requireNonNull(registry, "registry");
    return (call, handler) -> registry.isNoop() ? handler : receive(registry, call, handler);
  }

  private static Flux<Object> send(
      ObservationRegistry registry, Route route, Function<Map<String, String>, Flux<Object>> call) {
    return Flux.deferContextual(
        subscriber -> {
          Map<String, String> headers = new HashMap<>();
          SenderContext<Map<String, String>> context =
              new SenderContext<>(
                  (_, name, value) -> headers.put(name, value),
                  route instanceof Route.OneWay ? Kind.PRODUCER : Kind.CLIENT);
          context.setCarrier(headers);
          // Deferred, because the headers are written only when the observation starts.
          return new CallObservation(registry, Side.CLIENT, route, context, subscriber)
              .observe(Flux.defer(() -> call.apply(headers)));
        });
  }

  private static Flux<Object> receive(
      ObservationRegistry registry, CallInfo call, Flux<Object> handler) {
    return Flux.deferContextual(
        subscriber -> {
          ReceiverContext<Map<String, String>> context =
              new ReceiverContext<>(
                  Map::get, call.route() instanceof Route.OneWay ? Kind.CONSUMER : Kind.SERVER);
          context.setCarrier(call.headers());
          context.addHighCardinalityKeyValue(
              KeyValue.of("sluice.peer", call.connection().peerAddress()));
          return new CallObservation(registry, Side.SERVER, call.route(), context, subscriber)
              .observe(handler);
        });
  }
}
