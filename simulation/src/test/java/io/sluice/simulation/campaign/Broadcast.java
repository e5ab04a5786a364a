package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.util.List;
import reactor.core.publisher.Flux;

/** A topic with any of the policies. It starts to publish when its first subscriber arrives. */
final class Broadcast {
  private final World world;
  private final Life home;
  private final Operation publishing;
  private final Flow flow;
  private final Topic<Payload> topic;
  private final boolean drops;
  private boolean started;
  private boolean ended;
  private int published;

  private Broadcast(World world, Life home) {
    this.world = world;
    this.home = home;
    publishing = new Operation(world, "topic", world.excuses);
    flow = Flow.random(publishing, false);
    int backlog = world.dice.between(1, 8);
    int policy = world.dice.between(0, 3);
    drops = policy >= 2;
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
    for (int left = world.dice.between(1, 3); left > 0; left--) {
      Life life = world.dice.pick(world.others(home.machine)).life;
      life.later(world.dice.micros(30), () -> broadcast.new Listener().subscribe(life));
    }
  }

  private void publish() {
    new Watch<Void>(publishing, home, "publish")
        .over(topic::complete)
        .of(topic.publish(flow.source(home).doOnNext(_ -> published += ended ? 0 : 1)));
  }

  /** A holding topic would wait for ever for its next subscriber. */
  private void endIfDeserted() {
    if (topic.subscribers() == 0) {
      ended = true;
      publishing.excuses.allow(ErrorCode.CLOSED);
      topic.complete();
    }
  }

  private final class Listener {
    private long next;

    void subscribe(Life life) {
      if (life.closing) {
        return;
      }
      Life.Dialler dialler = life.dialler(List.of(home.machine));
      Operation operation = new Operation(world, "subscription", dialler.excuses());
      Calls.Call call = world.calls.new Call(operation, life, dialler.client());
      call.handler = (server, _) -> server.equals(home) ? join() : restarted(operation);
      new Watch<Topic.Delivery<Payload>>(operation, life, "topic")
          .paced(flow.count)
          .next(this::onDelivery)
          .completed(
              () ->
                  world.ledger.require(
                      next == published, Invariant.GAP_FREE, operation, "lacks the last messages"))
          .failed(call::checkNeverRan)
          .of(call.caller.stream(Calls.TOPIC, call.request()));
    }

    private Flux<Topic.Delivery<Payload>> join() {
      next = published;
      if (!started) {
        started = true;
        home.later(world.dice.micros(40), Broadcast.this::publish);
      }
      return topic.deliveries().doFinally(_ -> endIfDeserted());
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
