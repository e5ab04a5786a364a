package io.sluice.micrometer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.brave.bridge.W3CPropagation;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.sluice.Caller;
import io.sluice.Codec;
import io.sluice.Health;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.SluiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class SluiceObservationsTest {
  private static final Duration WAIT = Duration.ofSeconds(30);
  private static final Codec<String> TEXT = Codec.utf8();
  private static final Route.OneWay<String> ONE_WAY = Route.oneWay("note", TEXT);
  private static final Route.Call<String, String> CALL = Route.call("price", TEXT, TEXT);
  private static final Route.Stream<String, String> STREAM = Route.stream("ticks", TEXT, TEXT);
  private static final Route.Channel<String, String> CHANNEL = Route.channel("chat", TEXT, TEXT);

  private final Node node = Node.create();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final ObservationRegistry registry = ObservationRegistry.create();
  private final BlockingQueue<Observation.Context> stopped = new LinkedBlockingQueue<>();
  private final BlockingQueue<MutableSpan> spans = new LinkedBlockingQueue<>();
  private final Tracing tracing =
      Tracing.newBuilder()
          .propagationFactory(new W3CPropagation())
          .supportsJoin(false)
          .traceId128Bit(true)
          .addSpanHandler(
              new SpanHandler() {
                @Override
                public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                  return spans.add(span);
                }
              })
          .build();

  @BeforeEach
  void addHandlers() {
    Tracer tracer =
        new BraveTracer(
            tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
    BravePropagator propagator = new BravePropagator(tracing);
    // Handlers stop in reverse order, so the first sees an observation after the others have.
    registry
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return context.getName().startsWith("sluice.");
              }

              @Override
              public void onStop(Observation.Context context) {
                stopped.add(context);
              }
            })
        .observationHandler(new DefaultMeterObservationHandler(meters))
        .observationHandler(new PropagatingSenderTracingObservationHandler<>(tracer, propagator))
        .observationHandler(new PropagatingReceiverTracingObservationHandler<>(tracer, propagator));
  }

  @AfterEach
  void nothingElseWasObserved() {
    node.close();
    tracing.close();
    assertThat(stopped).isEmpty();
    assertThat(meters.find("sluice.client.active").longTaskTimers())
        .allMatch(timer -> timer.activeTasks() == 0);
    assertThat(meters.find("sluice.server.active").longTaskTimers())
        .allMatch(timer -> timer.activeTasks() == 0);
  }

  private Service.Builder service() {
    return Service.builder().intercept(SluiceObservations.server(registry));
  }

  private Service.Builder everyKind(Function<String, Mono<String>> answer) {
    return service()
        .oneWay(ONE_WAY, (_, message) -> answer.apply(message))
        .call(CALL, (_, request) -> answer.apply(request))
        .stream(STREAM, (_, request) -> answer.apply(request).repeat(2))
        .channel(CHANNEL, (_, requests) -> requests.concatMap(answer));
  }

  private Caller plainCallerOf(Service.Builder service) {
    String address = "shm://observed-" + UUID.randomUUID();
    node.serve(address, service.build()).block(WAIT);
    return node.client(address);
  }

  private Caller callerOf(Service.Builder service) {
    return plainCallerOf(service).withInterceptor(SluiceObservations.client(registry));
  }

  private static Flux<?> make(Caller caller, String kind) {
    return switch (kind) {
      case "one_way" -> caller.oneWay(ONE_WAY, "a").flux();
      case "call" -> caller.call(CALL, "a").flux();
      case "stream" -> caller.stream(STREAM, "a");
      default -> caller.channel(CHANNEL, Flux.just("a", "b"));
    };
  }

  private static <T> List<T> take(BlockingQueue<T> queue, int count) throws InterruptedException {
    List<T> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(queue.poll(WAIT.toSeconds(), SECONDS));
      assertThat(taken).doesNotContainNull();
    }
    return taken;
  }

  private static String tag(Observation.Context context, String name) {
    return context.getLowCardinalityKeyValue("sluice." + name).getValue();
  }

  private void assertOutcomes(String kind, String client, String server) throws Exception {
    assertThat(take(stopped, 2))
        .allMatch(context -> tag(context, "kind").equals(kind))
        .extracting(context -> context.getName() + " " + tag(context, "outcome"))
        .containsExactlyInAnyOrder("sluice.client " + client, "sluice.server " + server);
  }

  @ParameterizedTest
  @ValueSource(strings = {"one_way", "call", "stream", "channel"})
  void eachSubscriptionIsObservedOnceAtEachEnd(String kind) throws Exception {
    Flux<?> call = make(callerOf(everyKind(Mono::just)), kind);
    for (int i = 0; i < 2; i++) {
      call.blockLast(WAIT);
      assertOutcomes(kind, "OK", "OK");
    }
    assertThat(meters.get("sluice.client").tag("sluice.kind", kind).timer().count()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"one_way", "call", "stream", "channel"})
  void aHandlerThatThrowsIsAFailure(String kind) throws Exception {
    Caller caller =
        callerOf(
            everyKind(
                _ -> {
                  throw new IllegalStateException("Broken on purpose.");
                }));

    make(caller, kind).onErrorComplete().blockLast(WAIT);

    assertOutcomes(kind, kind.equals("one_way") ? "OK" : "HANDLER_FAILED", "HANDLER_FAILED");
    assertThat(meters.get("sluice.server").tag("error", "IllegalStateException").timer().count())
        .isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"call", "stream", "channel"})
  void aCancelEndsBothObservations(String kind) throws Exception {
    Semaphore running = new Semaphore(0);
    Caller caller = callerOf(everyKind(_ -> Mono.<String>never().doFirst(running::release)));
    Disposable call = make(caller, kind).subscribe();
    running.acquire();

    call.dispose();

    assertOutcomes(kind, "CANCELLED", "CANCELLED");
  }

  @Test
  void aDeadlineIsACancelToTheHandler() throws Exception {
    Caller caller = callerOf(everyKind(_ -> Mono.never()));
    caller.call(Health.CHECK, "").block(WAIT);
    assertOutcomes("call", "OK", "OK");

    make(caller.withDeadline(Duration.ofMillis(300)), "call").onErrorComplete().blockLast(WAIT);

    assertOutcomes("call", "DEADLINE_EXCEEDED", "CANCELLED");
  }

  @Test
  void aOneWayHandlerIsObservedUntilItEnds() throws Exception {
    Sinks.One<String> work = Sinks.one();
    callerOf(everyKind(_ -> work.asMono())).oneWay(ONE_WAY, "a").block(WAIT);
    assertThat(take(stopped, 1).getFirst().getName()).isEqualTo("sluice.client");
    assertThat(meters.get("sluice.server.active").longTaskTimer().activeTasks()).isOne();

    work.tryEmitEmpty().orThrow();

    assertThat(take(stopped, 1).getFirst().getName()).isEqualTo("sluice.server");
  }

  @Test
  void aPeerCannotAddMetersByCodesTextsOrRoutes() throws Exception {
    Service.Builder service =
        everyKind(code -> Mono.error(SluiceException.application(Integer.parseInt(code), code)));
    Caller plain = plainCallerOf(service);
    Caller observed = plain.withInterceptor(SluiceObservations.client(registry));

    for (int i = 0; i < 20; i++) {
      Mono<String> unknown = plain.call(Route.call("unknown" + i, TEXT, TEXT), "");
      assertThatThrownBy(() -> unknown.block(WAIT)).isInstanceOf(SluiceException.class);
      observed.call(CALL, Integer.toString(i)).onErrorComplete().block(WAIT);
      assertThat(take(stopped, 2))
          .extracting(
              context -> context.getHighCardinalityKeyValue("sluice.application.code").getValue())
          .containsOnly(Integer.toString(i));
    }

    for (String name : List.of("sluice.client", "sluice.server")) {
      assertThat(meters.get(name).timers()).hasSize(1);
      Timer timer =
          meters.get(name).tags("sluice.route", "price", "sluice.outcome", "APPLICATION").timer();
      assertThat(timer.count()).isEqualTo(20);
    }
  }

  @Test
  void aTraceCrossesTwoHopsInW3cHeaders() throws Exception {
    Caller back =
        callerOf(service().call(CALL, (call, _) -> Mono.just(call.headers().get("traceparent"))));
    Caller front =
        callerOf(
            service().stream(
                STREAM,
                (_, request) -> back.call(CALL, request).subscribeOn(Schedulers.parallel())));

    String header = front.stream(STREAM, "a").blockLast(WAIT);

    take(stopped, 4);
    List<String> chain = new ArrayList<>();
    List<MutableSpan> all = take(spans, 4);
    MutableSpan span = named(all, "price", brave.Span.Kind.SERVER);
    assertThat(header).isEqualTo("00-" + span.traceId() + "-" + span.parentId() + "-01");
    assertThat(all).extracting(MutableSpan::traceId).containsOnly(span.traceId());
    while (span != null) {
      chain.add(span.kind() + " " + span.name());
      String parent = span.parentId();
      span = all.stream().filter(other -> other.id().equals(parent)).findAny().orElse(null);
    }
    assertThat(chain)
        .containsExactly("SERVER price", "CLIENT price", "SERVER ticks", "CLIENT ticks");
  }

  private static MutableSpan named(List<MutableSpan> spans, String name, brave.Span.Kind kind) {
    return spans.stream()
        .filter(span -> span.name().equals(name) && span.kind() == kind)
        .findAny()
        .orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "junk", "00-zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz-zzzzzzzzzzzzzzzz-01"})
  void aMalformedTraceHeaderStartsANewTrace(String header) throws Exception {
    Caller caller = plainCallerOf(everyKind(Mono::just)).withHeader("traceparent", header);

    assertThat(caller.call(CALL, "a").block(WAIT)).isEqualTo("a");

    take(stopped, 1);
    assertThat(take(spans, 1).getFirst().parentId()).isNull();
  }

  @Test
  void theParentComesFromTheContextOrElseFromTheThread() throws Exception {
    Mono<String> call =
        plainCallerOf(Service.builder().call(CALL, (_, request) -> Mono.just(request)))
            .withInterceptor(SluiceObservations.client(registry))
            .call(CALL, "a");
    Observation ofThread = Observation.start("thread", registry);
    Observation ofContext = Observation.start("context", registry);

    try (var _ = ofThread.openScope()) {
      call.block(WAIT);
      call.contextWrite(context -> context.put(ObservationThreadLocalAccessor.KEY, ofContext))
          .block(WAIT);
    }

    assertThat(take(stopped, 2))
        .extracting(Observation.Context::getParentObservation)
        .containsExactly(ofThread, ofContext);
  }

  @Test
  void contextPropagationMakesTheObservationCurrentInAHandler() throws Exception {
    Hooks.enableAutomaticContextPropagation();
    try {
      Caller caller =
          callerOf(
              everyKind(_ -> Mono.just(registry.getCurrentObservation().getContext().getName())));

      assertThat(caller.call(CALL, "a").block(WAIT)).isEqualTo("sluice.server");
      assertOutcomes("call", "OK", "OK");
    } finally {
      Hooks.disableAutomaticContextPropagation();
    }
  }

  @Test
  void aPredicateCanLeaveOutARoute() throws Exception {
    registry
        .observationConfig()
        .observationPredicate((_, context) -> !tag(context, "route").equals(Health.CHECK.name()));
    Caller caller = callerOf(everyKind(Mono::just));

    assertThat(caller.call(Health.CHECK, "").block(WAIT)).isEqualTo(Health.SERVING);
    make(caller, "stream").blockLast(WAIT);

    assertOutcomes("stream", "OK", "OK");
  }

  @Test
  void aRegistryWithNoHandlersAddsNoOperatorAndNoHeader() {
    ObservationRegistry idle = ObservationRegistry.create();
    Flux<Object> replies = Flux.just("a");
    List<Map<String, String>> headers = new ArrayList<>();

    assertThat(SluiceObservations.server(idle).intercept(null, replies)).isSameAs(replies);
    assertThat(
            SluiceObservations.client(idle)
                .intercept(
                    CALL,
                    added -> {
                      headers.add(added);
                      return replies;
                    }))
        .isSameAs(replies);
    assertThat(headers).containsExactly(Map.of());
  }
}
