package io.sluice.internal.node;

import io.sluice.Lifecycle;
import io.sluice.transport.poller.Poller;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * Gives a connection or a server to the subscriber that it was opened for, or closes it if the
 * subscriber has left. No operator stands between them, since one may drop a value that races a
 * cancel. Any thread.
 */
final class Handover<T extends Lifecycle> implements Subscription {
  private enum State {
    WAITING,
    DELIVERED,
    ENDED
  }

  private final CoreSubscriber<? super T> subscriber;
  private State state = State.WAITING;
  private boolean requested;
  private @Nullable T resource;
  private Runnable onCancel = () -> {};

  private Handover(CoreSubscriber<? super T> subscriber) {
    this.subscriber = subscriber;
  }

  /** Calls {@code open} for each subscriber. */
  static <T extends Lifecycle> Mono<T> of(Consumer<Handover<T>> open) {
    return new Mono<T>() {
      @Override
      public void subscribe(CoreSubscriber<? super T> subscriber) {
        Handover<T> handover = new Handover<>(subscriber);
        subscriber.onSubscribe(handover);
        try {
          if (handover.isWaiting()) {
            open.accept(handover);
          }
        } catch (Throwable thrown) {
          handover.fail(thrown);
        }
      }
    };
  }

  synchronized boolean isWaiting() {
    return state == State.WAITING;
  }

  /** Runs {@code action} if the subscriber leaves, from now on, before there is a result. */
  synchronized void onCancel(Runnable action) {
    onCancel = action;
  }

  void succeed(T opened) {
    boolean wanted;
    synchronized (this) {
      resource = opened;
      wanted = state == State.WAITING;
    }
    if (wanted) {
      deliver();
    } else {
      close(opened);
    }
  }

  void fail(Throwable cause) {
    synchronized (this) {
      if (state != State.WAITING) {
        return;
      }
      state = State.ENDED;
    }
    subscriber.onError(DefaultNode.neverRan(cause));
  }

  @Override
  public void request(long count) {
    if (Operators.validate(count)) {
      synchronized (this) {
        requested = true;
      }
      deliver();
    }
  }

  private void deliver() {
    T ready;
    synchronized (this) {
      ready = resource;
      if (state != State.WAITING || !requested || ready == null) {
        return;
      }
      state = State.DELIVERED;
    }
    boolean taken = false;
    try {
      subscriber.onNext(ready);
      taken = true;
      if (Drops.neverArrived(subscriber)) {
        close(ready);
      }
      subscriber.onComplete();
    } catch (Throwable thrown) {
      close(ready);
      Poller.report(thrown);
      if (!taken) {
        // Reactor rethrows an Error rather than signal it, so the chain would otherwise never end.
        subscriber.onError(thrown);
      }
    }
  }

  @Override
  public void cancel() {
    T unwanted;
    Runnable abandon;
    synchronized (this) {
      if (state == State.ENDED || (state == State.DELIVERED && !Drops.isDropping(subscriber))) {
        return;
      }
      state = State.ENDED;
      unwanted = resource;
      abandon = onCancel;
    }
    if (unwanted == null) {
      abandon.run();
    } else {
      close(unwanted);
    }
  }

  private static void close(Lifecycle unwanted) {
    unwanted.shutdown(Duration.ZERO).subscribe();
  }
}
