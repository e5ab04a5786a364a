package io.sluice.simulation.campaign;

import io.sluice.CallInfo;
import io.sluice.Caller;
import io.sluice.Client;
import io.sluice.ErrorCode;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Calls of all four kinds. A header tells the handler which one it is answering. */
final class Calls {
  private static final Route.OneWay<Payload> ONE_WAY = Route.oneWay("one-way", Payload.CODEC);
  private static final Route.Call<Payload, Payload> CALL =
      Route.call("call", Payload.CODEC, Payload.CODEC);
  private static final Route.Stream<Payload, Payload> STREAM =
      Route.stream("stream", Payload.CODEC, Payload.CODEC);
  private static final Route.Channel<Payload, Payload> CHANNEL =
      Route.channel("channel", Payload.CODEC, Payload.CODEC);
  private static final Route.Call<Payload, Payload> UNKNOWN =
      Route.call("unknown", Payload.CODEC, Payload.CODEC);
  static final Route.Stream<Payload, Topic.Delivery<Payload>> TOPIC =
      Route.topic("topic", Payload.CODEC, Payload.CODEC);

  private final World world;
  private final List<Call> made = new ArrayList<>();

  Calls(World world) {
    this.world = world;
  }

  Service service(Machine machine) {
    return Service.builder()
        .oneWay(ONE_WAY, (info, request) -> handle(machine, info, request))
        .call(CALL, (info, request) -> Mono.from(handle(machine, info, request)))
        .stream(STREAM, (info, request) -> handle(machine, info, request))
        .channel(CHANNEL, (info, requests) -> handle(machine, info, requests))
        .stream(TOPIC, (info, request) -> handle(machine, info, request))
        .stream(Broadcast.FOLLOWED, (_, id) -> world.followers.get(id).join(machine.life))
        .build();
  }

  @SuppressWarnings("unchecked") // Each call's handler suits its route.
  private <R> Publisher<R> handle(Machine machine, CallInfo info, Object request) {
    Call call = made.get(Integer.parseInt(info.headers().get("call")));
    call.operation.note("its handler runs on " + machine.life);
    world.ledger.require(
        call.runs++ == 0, Invariant.AT_MOST_ONCE, call.operation, "ran its handler twice");
    if (request instanceof Payload payload) {
      call.request.check(0, payload);
    }
    return (Publisher<R>) call.handler.apply(machine.life, request);
  }

  void makeAny(Life life, Caller caller, Excuses wider) {
    Operation operation = new Operation(world, "call", wider);
    int kind = world.dice.between(0, 19);
    if ((kind >= 10 && operation.twist(6)) || (world.hasFewStreams && caller instanceof Client)) {
      operation.due = Ledger.Due.AFTER_STALLS;
    }
    Call call = new Call(operation, life, caller);
    if (kind == 0) {
      call.refused();
    } else if (kind < 4) {
      call.oneWay();
    } else if (kind < 10) {
      call.requestResponse();
    } else if (kind < 15) {
      call.stream();
    } else {
      call.channel();
    }
  }

  /** One call, at both of its ends. */
  final class Call {
    final Operation operation;
    final Caller caller;
    BiFunction<Life, Object, Publisher<?>> handler;
    private final Life life;
    private final Flow request;
    private final boolean hasDeadline;
    private final boolean reachesServer;
    private int runs;

    Call(Operation operation, Life life, Caller plain) {
      this.operation = operation;
      this.life = life;
      request = new Flow(operation, 1, false);
      reachesServer = plain instanceof Client;
      Caller named =
          plain
              .withHeader("call", Integer.toString(made.size()))
              .withHeader("pad", "x".repeat(operation.dice.between(0, 150)));
      made.add(this);
      if (world.hasFewStreams && !reachesServer) {
        operation.excuses.allowRefusal(ErrorCode.TOO_MANY_STREAMS);
      }
      hasDeadline = operation.twist(world.patientClients.contains(plain) ? 1 : 8);
      if (hasDeadline) {
        operation.excuses.allow(ErrorCode.DEADLINE_EXCEEDED, ErrorCode.CANCELLED);
      }
      caller = hasDeadline ? named.withDeadline(operation.dice.micros(300)) : named;
    }

    Payload request() {
      return request.take(0, life);
    }

    void checkNeverRan(Throwable failure) {
      if (failure instanceof SluiceException known && known.neverRan()) {
        world.ledger.checkLast(
            () ->
                world.ledger.require(
                    runs == 0,
                    Invariant.AT_MOST_ONCE,
                    operation,
                    "ran, but said that it never did"));
      }
    }

    private void refused() {
      operation.excuses.allowRefusal(ErrorCode.UNKNOWN_ROUTE, ErrorCode.HEADERS_TOO_LARGE);
      Caller chosen = operation.dice.oneIn(2) ? caller : caller.withHeader("pad", "x".repeat(3000));
      new Flow(operation, 1, false).reader(life, "refusal").of(chosen.call(UNKNOWN, request()));
    }

    private void oneWay() {
      handler = (server, _) -> work(server);
      new Watch<Void>(operation, life, "one-way")
          .impatient()
          .completed(
              () ->
                  world.ledger.require(
                      runs == 1, Invariant.COMPLETE_MEANS_DONE, operation, "reached no handler"))
          .failed(this::checkNeverRan)
          .of(caller.oneWay(ONE_WAY, request()));
    }

    private Mono<?> work(Life server) {
      if (operation.twist(10)) {
        throw operation.throwAnything();
      }
      if (operation.dice.oneIn(3)) {
        return Mono.empty();
      }
      if (operation.twist(6)) {
        server.later(
            operation.dice.micros(50),
            () -> Closes.serverOrNode(world, server, Closes.anyGrace(world.dice)));
      }
      Sinks.Empty<Void> done = Sinks.empty();
      count(server, 1);
      server.later(
          operation.dice.micros(500),
          () -> {
            count(server, -1);
            done.tryEmitEmpty();
          });
      return done.asMono();
    }

    private void count(Life server, int change) {
      server.oneWays += change;
      server.oneWaysOfServer += reachesServer ? change : 0;
    }

    void requestResponse() {
      Flow reply = new Flow(operation, 1, false);
      handler = (server, _) -> reply(server, reply);
      reply.reader(life, "reply").failed(this::checkNeverRan).of(caller.call(CALL, request()));
    }

    private Mono<Payload> reply(Life server, Flow reply) {
      if (hasDeadline && operation.twist(2)) {
        Sinks.Empty<Payload> never = Sinks.empty();
        operation.expect(
            server,
            Invariant.EVERYTHING_ENDS,
            "the handler of " + operation,
            () -> never.currentSubscriberCount() == 0);
        return never.asMono();
      }
      if (operation.twist(10)) {
        throw operation.throwAnything(ErrorCode.HANDLER_FAILED);
      }
      return operation.dice.oneIn(2)
          ? Mono.just(reply.take(0, server))
          : Mono.delay(operation.dice.micros(50)).map(_ -> reply.take(0, server));
    }

    void stream() {
      Flow replies = Flow.random(operation, true);
      handler = (server, _) -> replies.source(server);
      replies
          .reader(life, "stream")
          .failed(
              failure -> {
                checkNeverRan(failure);
                world.ledger.require(
                    !(failure instanceof SluiceException known)
                        || known.code() != ErrorCode.APPLICATION
                        || replies.received() == replies.count,
                    Invariant.GAP_FREE,
                    operation,
                    "had its source's error overtake messages");
              })
          .of(caller.stream(STREAM, request()));
    }

    @SuppressWarnings("unchecked") // A channel's request is a Flux.
    private void channel() {
      Flow requests = Flow.random(operation, true);
      Flow replies = Flow.random(operation, true);
      boolean endsEarly = operation.twist(3);
      if (endsEarly) {
        operation.excuses.allow(ErrorCode.CANCELLED);
      }
      handler =
          (server, incoming) -> {
            Sinks.Empty<Payload> read = Sinks.empty();
            requests
                .reader(server, "channel's input")
                .over(read::tryEmitEmpty)
                .of((Flux<Payload>) incoming);
            return endsEarly
                ? replies.source(server)
                : replies.source(server).concatWith(read.asMono());
          };
      replies
          .reader(life, "channel")
          .failed(this::checkNeverRan)
          .of(caller.channel(CHANNEL, requests.source(life)));
    }
  }
}
