package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SteppedNetwork.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/** A finished call's stream object serves a later call, which nothing of the first may reach. */
@ParameterizedClass
@EnumSource(Port.class)
class LateSignalsTest {
  private static final Route.Call<Integer, Integer> HELD =
      Route.call("held", Codec.int32(), Codec.int32());
  private static final Route.OneWay<Integer> NOTE = Route.oneWay("note", Codec.int32());
  private static final Duration DEADLINE = Duration.ofMillis(10);

  @Parameter Port port;

  private final List<Call> calls = new ArrayList<>();
  private SteppedNetwork network;
  private Rig.Pair pair;

  /** Both ends of a call, with none of the guards by which Reactor would hide a late signal. */
  private final class Call implements CoreSubscriber<Object> {
    final int number = calls.size();
    final List<Object> signals = new ArrayList<>();
    final boolean hasDeadline;
    Subscription subscription;
    CoreSubscriber<? super Integer> handler;
    boolean cancelled;

    Call(boolean hasDeadline) {
      this.hasDeadline = hasDeadline;
    }

    Mono<Integer> handle() {
      return new Mono<>() {
        @Override
        public void subscribe(CoreSubscriber<? super Integer> actual) {
          handler = actual;
          actual.onSubscribe(Operators.emptySubscription());
        }
      };
    }

    void reply() {
      if (handler != null) {
        handler.onNext(number);
        handler.onComplete();
        handler = null;
      }
    }

    void cancel() {
      cancelled = true;
      subscription.cancel();
    }

    void assertAnswered() {
      assertThat(signals).as("call %d", number).containsExactly(number, Ending.COMPLETED);
    }

    @Override
    public void onSubscribe(Subscription given) {
      subscription = given;
      given.request(1);
    }

    @Override
    public void onNext(Object reply) {
      signals.add(reply);
    }

    @Override
    public void onError(Throwable failure) {
      signals.add(failure instanceof SluiceException known ? known.code() : failure);
    }

    @Override
    public void onComplete() {
      signals.add(Ending.COMPLETED);
    }
  }

  @BeforeEach
  void connect() {
    network = SteppedNetwork.on(port);
    pair =
        network.pair(
            Settings.builder().slotBytes(256),
            Service.builder()
                .call(HELD, (_, number) -> calls.get(number).handle())
                .oneWay(NOTE, (_, _) -> Mono.empty())
                .build());
  }

  private Call call(boolean hasDeadline) {
    Call call = new Call(hasDeadline);
    calls.add(call);
    (hasDeadline ? pair.client().withDeadline(DEADLINE) : pair.client())
        .call(HELD, call.number)
        .subscribe(call);
    return call;
  }

  private Call start(boolean hasDeadline) {
    Call call = call(hasDeadline);
    network.settle();
    return call;
  }

  private void finish(Call call) {
    call.reply();
    network.settle();
    call.assertAnswered();
  }

  @Test
  void aCancelOrADeadlineAfterTheEndLeavesTheNextCallAlone() {
    Call first = start(true);
    finish(first);
    Call second = start(false);

    first.subscription.request(1);
    first.cancel();
    network.advance(DEADLINE.multipliedBy(2));

    finish(second);
    first.assertAnswered();
  }

  @Test
  void aReplyAfterACancelOrADeadlineReachesNoOtherCall() {
    finish(start(false));
    Call cancelled = start(false);
    Call expired = start(true);
    cancelled.cancel();
    network.advance(DEADLINE.multipliedBy(2));
    List<Call> next = List.of(start(false), start(false));

    cancelled.reply();
    expired.reply();
    network.settle();

    next.forEach(this::finish);
    assertThat(cancelled.signals).isEmpty();
    assertThat(expired.signals).containsExactly(ErrorCode.DEADLINE_EXCEEDED);
  }

  @Test
  void repliesCancelsAndDeadlinesThatCrossNeverMixCallsUp() {
    Random random = new Random(1);
    List<Ending> notes = new ArrayList<>();
    start(false);
    for (int step = 0; step < 10_000; step++) {
      Call recent = calls.get(Math.max(0, calls.size() - 1 - random.nextInt(6)));
      switch (random.nextInt(12)) {
        case 0, 1 -> call(random.nextBoolean());
        case 2, 3, 4, 5, 6 -> recent.reply();
        case 7 -> recent.cancel();
        case 8 -> notes.add(Ending.of(pair.client().oneWay(NOTE, step)));
        case 9 -> network.spend(DEADLINE.dividedBy(4));
        default -> network.turn();
      }
    }
    network.settle();
    calls.forEach(Call::reply);
    network.settle();

    for (Call call : calls) {
      boolean expired =
          call.hasDeadline && call.signals.equals(List.of(ErrorCode.DEADLINE_EXCEEDED));
      if (!expired && !(call.cancelled && call.signals.isEmpty())) {
        call.assertAnswered();
      }
    }
    assertThat(notes).extracting(Ending::now).containsOnly(Ending.COMPLETED);
    assertThat(pair.client().counters().get(Counter.OPEN_STREAMS)).isZero();
    assertThat(pair.server().counters().get(Counter.OPEN_STREAMS)).isZero();
  }
}
