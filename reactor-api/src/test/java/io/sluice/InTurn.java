package io.sluice;

import io.sluice.internal.node.Pollers;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Scheme;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Drives a node with several given pollers, which take its connections in turn. */
final class InTurn implements Pollers {
  private final List<OnePoller> pollers;
  private final AtomicInteger turn = new AtomicInteger();

  InTurn(List<OnePoller> pollers) {
    this.pollers = pollers;
  }

  @Override
  public Poller next(Scheme scheme) {
    return pollers.get(turn.getAndIncrement() % pollers.size()).next(scheme);
  }

  @Override
  public Poller any(Scheme scheme) {
    return pollers.getFirst().next(scheme);
  }

  @Override
  public RandomGenerator random() {
    return pollers.getFirst().random();
  }

  @Override
  public Mono<Void> stop() {
    return Flux.fromIterable(pollers).flatMap(OnePoller::stop).then();
  }
}
