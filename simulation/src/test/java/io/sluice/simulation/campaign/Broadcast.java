package io.sluice.simulation.campaign;

import io.sluice.Caller;
import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.Route;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * A topic with any of the policies, whose subscribers come, go and resume. It starts to publish
 * when the first arrives.
 */
final class Broadcast {
  /** The request is the follower's index in its world. */
  static final Route.Stream<Integer, Topic.Delivery<Payload>> FOLLOWED =
      Route.topic("followed", Codec.int32(), Payload.CODEC);

  private static final int MAX_RESUMES = 4;

  private final World world;
  private final Life home;
  private final Operation publishing;
  private final Flow flow;
  private final Topic<Payload> topic;
  private final boolean drops;
  private final boolean holds;
  private int toCome;

  /** The first message that no subscriber has been handed. */
  private int unsent;

  private boolean started;
  private boolean ended;
  private int published;

  private Broadcast(World world, Life home) {
    this.world = world;
    this.home = home;
    publishing = new Operation(world, "topic", world.excuses);
    flow =
        world.dice.oneIn(10)
            ? new Flow(publishing, 2 * Flow.LONG, false)
            : Flow.random(publishing, false);
    int backlog = world.dice.between(1, 8);
    int policy = world.dice.between(0, 3);
    drops = policy >= 2;
    holds = policy == 0;
    if (policy == 1) {
      world.excuses.allow(ErrorCode.SLOW_SUBSCRIBER);
    }
    topic =
        switch (policy) {
          case 0 -> Topic.holding(Payload.CODEC, backlog);
          case 1 -> Topic.disconnecting(Payload.CODEC, backlog);
          case 2 -> Topic.dropping(Payload.CODEC, backlog);
          default -> Topic.keepingLatest(Payload.CODEC);
        };
  }

  static void start(World world, Life home) {
    Broadcast broadcast = new Broadcast(world, home);
    broadcast.toCome = world.dice.between(1, 5);
    for (int left = broadcast.toCome; left > 0; left--) {
      Life life = world.dice.pick(world.others(home.machine)).life;
      Listener listener = broadcast.new Listener();
      Duration delay = world.dice.micros(world.dice.oneIn(2) ? 30 : 400);
      boolean follows = world.dice.oneIn(2);
      life.later(delay, () -> listener.subscribe(life, follows));
      // One that is late, or has crashed, is not waited for.
      home.later(delay.plusNanos(200_000), listener::stopExpecting);
    }
  }

  private void publish() {
    Flux<Payload> source = flow.source(home).doOnNext(_ -> published += ended ? 0 : 1);
    Watch<Void> watch = new Watch<>(publishing, home, "publish");
    if (world.dice.oneIn(2)) {
      watch.of(topic.publishAndEnd(source));
    } else {
      watch.over(topic::complete).of(topic.publish(source));
    }
  }

  /** Sometimes on the poller, as when a handler starts the feed. */
  private void startOnce() {
    if (started) {
      return;
    }
    started = true;
    if (world.dice.oneIn(3)) {
      publish();
    } else {
      home.later(world.dice.micros(40), this::publish);
    }
  }

  /** A holding topic would wait for ever for its next subscriber. */
  private void endIfDeserted() {
    if (topic.subscribers() == 0 && toCome == 0) {
      ended = true;
      publishing.excuses.allow(ErrorCode.CLOSED);
      topic.complete();
    }
  }

  private Flux<Topic.Delivery<Payload>> deliveries() {
    return topic
        .deliveries()
        .doOnSubscribe(_ -> startOnce())
        .doOnNext(delivery -> unsent = Math.max(unsent, (int) delivery.sequence() + 1))
        .doFinally(_ -> home.soon(this::endIfDeserted));
  }

  private static <T> Flux<T> restarted(Operation operation) {
    operation.excuses.allow(ErrorCode.APPLICATION);
    return Flux.error(SluiceException.application(1, "The topic was lost in a crash."));
  }

  private final class Listener {
    private long next;
    private boolean expected = true;

    void stopExpecting() {
      toCome -= expected ? 1 : 0;
      expected = false;
      if (started) {
        endIfDeserted();
      }
    }

    void expectAgain() {
      toCome += expected ? 0 : 1;
      expected = true;
      home.later(Duration.ofNanos(300_000), this::stopExpecting);
    }

    void subscribe(Life life, boolean follows) {
      if (life.closing) {
        return;
      }
      // A subscription that waited for the place of another could hold their topic for ever.
      List<Machine> servers = List.of(home.machine);
      Life.Dialler dialler = world.hasFewStreams ? life.newDialler(servers) : life.dialler(servers);
      if (world.hasFewStreams) {
        life.diallers.remove(dialler);
      }
      Operation operation = new Operation(world, "subscription", dialler.excuses());
      if (follows) {
        new Follower(operation, this).follow(life, dialler.client());
        return;
      }
      Calls.Call call = world.calls.new Call(operation, life, dialler.client());
      call.handler = (server, _) -> server.equals(home) ? join() : restarted(operation);
      new Watch<Topic.Delivery<Payload>>(operation, life, "topic")
          .paced(flow.count)
          .unruly(flow.count)
          .next(this::onDelivery)
          .completed(
              () ->
                  world.ledger.require(
                      next == published, Invariant.GAP_FREE, operation, "lacks the last messages"))
          .failed(call::checkNeverRan)
          .of(call.caller.stream(Calls.TOPIC, call.request()));
    }

    private Flux<Topic.Delivery<Payload>> join() {
      next = holds ? unsent : published;
      return deliveries();
    }

    private void onDelivery(Topic.Delivery<Payload> delivery) {
      world.ledger.require(
          drops || delivery.missed() == 0, Invariant.GAP_FREE, publishing, "dropped a message");
      next += delivery.missed();
      world.ledger.require(
          delivery.sequence() == next, Invariant.GAP_FREE, publishing, "misnumbered a message");
      flow.check(next++, delivery.message());
    }
  }

  /** A subscriber that resumes, after the run's faults and after breaks of its own making. */
  final class Follower {
    private static final Topic.Position FOREIGN = Topic.Position.parse("0123456789abcdef-3");

    private final Operation operation;
    private final Listener listener;
    private final Topic.Position from;

    /** Where each of its calls would have started, had it been the first. */
    private final List<Long> starts = new ArrayList<>();

    /** The message after its last delivery, once it has had one. */
    private long next = -1;

    private int resumes;
    private boolean resuming;

    private Follower(Operation operation, Listener listener) {
      this.operation = operation;
      this.listener = listener;
      from =
          world.dice.pick(
              List.of(
                  Topic.Position.next(), Topic.Position.next(), Topic.Position.latest(), FOREIGN));
    }

    private void follow(Life life, Caller client) {
      world.followers.add(this);
      Caller bounded = client;
      if (world.patientClients.contains(client)) {
        operation.excuses.allow(ErrorCode.DEADLINE_EXCEEDED);
        bounded = client.withDeadline(Duration.ofMillis(10));
      }
      Caller breaking = bounded.withInterceptor((_, call) -> maybeBreak(call.apply(Map.of())));
      Retry retry = Retry.from(failures -> failures.concatMap(failed -> resume(failed.failure())));
      new Watch<Topic.Delivery<Payload>>(operation, life, "follower")
          .paced(flow.count)
          .next(this::onDelivery)
          .completed(this::onCompleted)
          .of(Topic.follow(breaking, FOLLOWED, world.followers.size() - 1, from, retry));
    }

    /** What is on its way at the break is lost, as with a connection. */
    private <R> Flux<R> maybeBreak(Flux<R> call) {
      if (resumes == MAX_RESUMES || world.dice.oneIn(3)) {
        return call;
      }
      int breakAt = world.dice.between(0, 5);
      return call.index()
          .map(
              reply -> {
                if (reply.getT1() == breakAt) {
                  throw new Break();
                }
                return reply.getT2();
              });
    }

    private Mono<?> resume(Throwable failure) {
      boolean passes =
          failure instanceof Break
              || (failure instanceof SluiceException known
                  && List.of(ErrorCode.UNAVAILABLE, ErrorCode.CONNECTION_LOST, ErrorCode.CLOSED)
                      .contains(known.code()));
      if (!passes || resumes == MAX_RESUMES) {
        return Mono.error(failure);
      }
      operation.note("resumes");
      // A graceful shutdown of the client spares only the calls that have begun.
      operation.excuses.allowRefusal(ErrorCode.CLOSED);
      resumes++;
      resuming = true;
      listener.expectAgain();
      return Mono.delay(world.dice.micros(100));
    }

    Flux<Topic.Delivery<Payload>> join(Life server) {
      if (!server.equals(home)) {
        return restarted(operation);
      }
      long head = holds ? unsent : published;
      starts.add(from.equals(Topic.Position.latest()) ? Math.clamp(published - 1, 0, head) : head);
      return deliveries();
    }

    private void onDelivery(Topic.Delivery<Payload> delivery) {
      long missed = delivery.missed();
      boolean unknown = missed == Topic.Delivery.UNKNOWN;
      long start = delivery.sequence() - missed;
      if (next >= 0) {
        require(start == next, "miscounted a gap, or got a message twice");
      } else if (from.equals(FOREIGN)) {
        require(unknown, "was not told that its position was another topic's");
      } else if (from.equals(Topic.Position.latest())) {
        require(starts.contains(start), "did not start with the last message");
      } else {
        require(unknown ? resuming : start == starts.getFirst(), "lost its first messages");
      }
      require(missed == 0 || unknown || drops || (holds && resumes > 0), "lost a message");
      if (resuming) {
        world.count(
            "follower resumes "
                + (missed == 0
                    ? "from the backlog"
                    : unknown ? "after an unknown gap" : "after a gap"));
      }
      resuming = false;
      next = delivery.sequence() + 1;
      flow.check(delivery.sequence(), delivery.message());
    }

    private void onCompleted() {
      require(
          next >= 0 ? next == published : published == 0 || starts.contains((long) published),
          "lacks the last messages");
    }

    private void require(boolean isKept, String otherwise) {
      world.ledger.require(isKept, Invariant.GAP_FREE, operation, otherwise);
    }
  }

  private static final class Break extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
