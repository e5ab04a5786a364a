package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * A subscriber that checks the signals it gets. It requests in batches of its own choosing, from
 * the poller or from another thread, and may stall, cancel, throw or be slow.
 */
final class Watch<T> implements CoreSubscriber<T> {
  private final Operation operation;
  private final Life life;
  private final String name;
  private Consumer<? super T> onNext = _ -> {};
  private Runnable onComplete = () -> {};
  private Consumer<Throwable> onError = _ -> {};
  private Runnable onOver = () -> {};
  private long batch = Long.MAX_VALUE;
  private int thinkMicros;
  private long cancelAt = -1;
  private long throwAt = -1;
  private boolean slow;
  private long stallAt = Long.MAX_VALUE;
  private Duration cancelAfter;
  private Subscription subscription;
  private long received;
  private long requested;
  private boolean ended;
  private boolean cancelled;

  Watch(Operation operation, Life life, String name) {
    this.operation = operation;
    this.life = life;
    this.name = name;
  }

  Watch<T> next(Consumer<? super T> action) {
    onNext = action;
    return this;
  }

  Watch<T> completed(Runnable action) {
    onComplete = action;
    return this;
  }

  Watch<T> failed(Consumer<Throwable> action) {
    onError = action;
    return this;
  }

  /** Runs after an end or a cancel. */
  Watch<T> over(Runnable action) {
    onOver = action;
    return this;
  }

  /** Chooses how to ask for about {@code count} messages. */
  Watch<T> paced(int count) {
    Dice dice = operation.dice;
    batch = dice.pick(List.of(1L, 2L, 5L, 64L, Long.MAX_VALUE / 2 + 1, Long.MAX_VALUE));
    thinkMicros = dice.oneIn(2) ? 0 : dice.between(1, 40);
    cancelAt = operation.twist(8) ? dice.between(0, count) : -1;
    slow = operation.twist(6);
    if (operation.due == Ledger.Due.AFTER_STALLS) {
      stallAt = dice.between(0, count);
      batch = Math.min(batch, 5);
    }
    return impatient();
  }

  /** May cancel at a random moment. */
  Watch<T> impatient() {
    if (operation.twist(8)) {
      cancelAfter = operation.dice.micros(operation.dice.oneIn(2) ? 15 : 200);
    }
    return this;
  }

  /**
   * May throw from one of about {@code count} messages, which Reactive Streams takes for a cancel.
   */
  Watch<T> unruly(int count) {
    throwAt = operation.twist(12) ? operation.dice.between(1, count + 1) : -1;
    return this;
  }

  void of(Publisher<? extends T> publisher) {
    operation.note(name + " starts on " + life);
    operation.expect(life, Invariant.EVERYTHING_ENDS, this, this::isOver);
    publisher.subscribe(this);
  }

  boolean isOver() {
    return ended || cancelled;
  }

  boolean isCancelled() {
    return cancelled;
  }

  long requested() {
    return requested;
  }

  @Override
  public void onSubscribe(Subscription given) {
    subscription = given;
    if (cancelAfter != null) {
      life.later(cancelAfter, this::cancel);
    }
    goOn();
  }

  private void goOn() {
    if (received == cancelAt) {
      cancel();
    } else if (received < requested) {
      return;
    } else if (received >= stallAt && operation.world.stall(() -> life.soon(this::request))) {
      operation.note(name + " stalls");
    } else if (thinkMicros == 0) {
      request();
    } else {
      life.later(operation.dice.micros(thinkMicros), this::request);
    }
  }

  private void request() {
    // Twice the largest batches, so that their sum overflows.
    for (int times = batch > Integer.MAX_VALUE ? 2 : 1; times > 0 && !isOver(); times--) {
      requested = Operators.addCap(requested, batch);
      subscription.request(batch);
    }
  }

  private void cancel() {
    if (!isOver()) {
      operation.note(name + " cancels");
      cancelled = true;
      operation.excuses.allow(ErrorCode.CANCELLED);
      subscription.cancel();
      onOver.run();
    }
  }

  @Override
  public void onNext(T value) {
    operation.ledger.require(!ended, Invariant.ENDS_ONCE, this, "got a value after its end");
    operation.ledger.require(
        ++received <= requested, Invariant.WITHIN_DEMAND, this, "got more than it requested");
    onNext.accept(value);
    if (slow) {
      Mischief.computeForLong();
    }
    if (received == throwAt && !isOver()) {
      cancelled = true;
      life.soon(onOver);
      throw operation.throwAnything(ErrorCode.CANCELLED);
    }
    goOn();
  }

  @Override
  public void onComplete() {
    end("completes", onComplete);
  }

  @Override
  public void onError(Throwable failure) {
    end(
        failure instanceof SluiceException known ? known.code() : "fails",
        () -> {
          operation.checkExcused(this, failure);
          onError.accept(failure);
        });
  }

  private void end(Object how, Runnable action) {
    if (!life.isUp()) {
      return;
    }
    operation.note(name + " " + how);
    operation.ledger.require(!ended, Invariant.ENDS_ONCE, this, "ended twice");
    operation.world.count(name + " " + how);
    ended = true;
    action.run();
    if (!cancelled) {
      onOver.run();
    }
  }

  @Override
  public String toString() {
    return "the " + name + " of " + operation + " on " + life;
  }
}
