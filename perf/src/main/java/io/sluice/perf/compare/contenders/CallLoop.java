package io.sluice.perf.compare.contenders;

import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/** Makes a round's calls, each from the end of the one before, and allocates nothing itself. */
final class CallLoop<T> implements CoreSubscriber<T> {
  private final Round round;
  private final LongFunction<Mono<T>> call;
  private final ToLongFunction<T> sequenceOf;

  CallLoop(Round round, LongFunction<Mono<T>> call, ToLongFunction<T> sequenceOf) {
    this.round = round;
    this.call = call;
    this.sequenceOf = sequenceOf;
  }

  void next() {
    if (round.hasMoreToSend()) {
      call.apply(round.send()).subscribe(this);
    }
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(T reply) {
    try {
      round.receive(sequenceOf.applyAsLong(reply));
    } catch (IllegalStateException e) {
      round.fail(e);
    }
  }

  @Override
  public void onError(Throwable cause) {
    round.fail(cause);
  }

  @Override
  public void onComplete() {
    next();
  }
}
