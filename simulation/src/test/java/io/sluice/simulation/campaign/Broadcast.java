package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Flux;

/**
 * A topic with any of the policies, whose subscribers come and go. It starts to publish when the
 * first arrives.
 */
final class Broadcast {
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
      life.later(delay, () -> listener.subscribe(life));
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

    void subscribe(Life life) {
      if (life.closing) {
        return;
      }
      // A subscription that waited for the place of another could hold their topic for ever.
      List<Machine> servers = List.of(home.machine);
      Life.Dialler dialler = world.hasFewStreams ? life.newDialler(servers) : life.dialler(servers);
      Operation operation = new Operation(world, "subscription", dialler.excuses());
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
      int[] handed = {(int) next};
      return topic
          .deliveries()
          .doOnSubscribe(_ -> startOnce())
          .doOnNext(_ -> unsent = Math.max(unsent, ++handed[0]))
          .doFinally(_ -> home.soon(Broadcast.this::endIfDeserted));
    }

    private static Flux<?> restarted(Operation operation) {
      operation.excuses.allow(ErrorCode.APPLICATION);
      return Flux.error(SluiceException.application(1, "The topic was lost in a crash."));
    }

    private void onDelivery(Topic.Delivery<Payload> delivery) {
      world.ledger.require(
          drops || delivery.missed() == 0, Invariant.GAP_FREE, publishing, "dropped a message");
      next += delivery.missed();
      flow.check(next++, delivery.message());
    }
  }
}
