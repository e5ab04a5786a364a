package io.sluice.internal.call;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.sluice.Caller;
import io.sluice.ClientInterceptor;
import io.sluice.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Makes calls on a target, with one set of headers, deadline and interceptors. Immutable. */
public final class Calls implements Caller {
  private static final int PLANS = 16;
  // Leaves room to add a clock's reading.
  private static final long MAX_TIMEOUT_NANOS = Long.MAX_VALUE / 4;

  private final Target target;
  private final Map<String, String> headers;
  private final @Nullable Duration timeout;
  private final List<ClientInterceptor> interceptors;
  // A cache by the hash of the route's name. Plans are immutable, so threads may race on it.
  private final @Nullable CallPlan[] plans = new CallPlan[PLANS];

  public Calls(Target target) {
    this(target, Map.of(), null, List.of());
  }

  private Calls(
      Target target,
      Map<String, String> headers,
      @Nullable Duration timeout,
      List<ClientInterceptor> interceptors) {
    this.target = target;
    this.headers = headers;
    this.timeout = timeout;
    this.interceptors = interceptors;
  }

  @Override
  public Caller withHeader(String name, String value) {
    return new Calls(target, with(headers, Map.of(name, value)), timeout, interceptors);
  }

  private static Map<String, String> with(Map<String, String> headers, Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(headers);
    all.putAll(more);
    return all;
  }

  @Override
  public Caller withDeadline(Duration newTimeout) {
    long nanos = TimeUnit.NANOSECONDS.convert(requireNonNull(newTimeout, "timeout"));
    return new Calls(
        target, headers, Duration.ofNanos(Math.clamp(nanos, 0, MAX_TIMEOUT_NANOS)), interceptors);
  }

  @Override
  public Caller withInterceptor(ClientInterceptor interceptor) {
    List<ClientInterceptor> all = new ArrayList<>(interceptors);
    all.add(requireNonNull(interceptor, "interceptor"));
    return new Calls(target, headers, timeout, all);
  }

  @Override
  public <Q> Mono<Void> oneWay(Route.OneWay<Q> route, Q message) {
    return single(route, message);
  }

  @Override
  public <Q, R> Mono<R> call(Route.Call<Q, R> route, Q request) {
    return single(route, request);
  }

  @Override
  public <Q, R> Flux<R> stream(Route.Stream<Q, R> route, Q request) {
    return many(route, request);
  }

  @Override
  public <Q, R> Flux<R> channel(Route.Channel<Q, R> route, Publisher<? extends Q> requests) {
    return many(route, requests);
  }

  @SuppressWarnings("unchecked") // The route's codec makes the replies.
  private <R> Mono<R> single(Route route, Object request) {
    requireNonNull(request, "request");
    return (Mono<R>)
        (interceptors.isEmpty()
            ? new Reply(targetFor(request), plan(route), request)
            : many(route, request).singleOrEmpty());
  }

  @SuppressWarnings("unchecked")
  private <R> Flux<R> many(Route route, Object request) {
    requireNonNull(request, "request");
    return (Flux<R>) intercept(0, targetFor(request), route, request, Map.of());
  }

  private Target targetFor(Object request) {
    return request instanceof ByteBuf buffer ? new OwnedBuffer(target, buffer) : target;
  }

  private Flux<Object> intercept(
      int next, Target to, Route route, Object request, Map<String, String> added) {
    if (next == interceptors.size()) {
      return new Replies(
          to,
          added.isEmpty() ? plan(route) : CallPlan.of(route, with(headers, added), timeout),
          request);
    }
    return Flux.defer(
        () ->
            interceptors
                .get(next)
                .intercept(
                    route, more -> intercept(next + 1, to, route, request, with(added, more))));
  }

  @SuppressWarnings("ReferenceEquality")
  private CallPlan plan(Route route) {
    int index = route.name().hashCode() & (PLANS - 1);
    CallPlan plan = plans[index];
    if (plan == null || plan.route() != route) {
      plan = CallPlan.of(route, headers, timeout);
      plans[index] = plan;
    }
    return plan;
  }

  private static final class Reply extends Mono<Object> {
    private final Target target;
    private final CallPlan plan;
    private final Object request;

    Reply(Target target, CallPlan plan, Object request) {
      this.target = target;
      this.plan = plan;
      this.request = request;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Object> subscriber) {
      target.start(plan, request, subscriber);
    }
  }

  private static final class Replies extends Flux<Object> {
    private final Reply call;

    Replies(Target target, CallPlan plan, Object request) {
      call = new Reply(target, plan, request);
    }

    @Override
    public void subscribe(CoreSubscriber<? super Object> subscriber) {
      call.subscribe(subscriber);
    }
  }
}
