package io.sluice.internal.flow;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.poller.Poller;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * What is received while something is sent. Unlike a merge it prefetches nothing, so the
 * subscriber's own demand reaches the peer. It ends when both directions have, or either fails.
 */
public final class Exchange<T> extends Flux<T> {
  private final Flux<T> received;
  private final Mono<Void> sending;
  private final MainOutput main;
  private final Poller poller;

  public Exchange(Flux<T> received, Mono<Void> sending, MainOutput main, Poller poller) {
    this.main = main;
    this.received = received;
    this.sending = sending;
    this.poller = poller;
  }

  @Override
  public void subscribe(CoreSubscriber<? super T> subscriber) {
    received.subscribe(new Both(subscriber));
  }

  /** Both directions signal on the poller, so only {@link #cancel} crosses threads. */
  private final class Both implements CoreSubscriber<T>, Subscription {
    private final CoreSubscriber<? super T> subscriber;
    private final Disposable.Swap output = Disposables.swap();
    private Subscription input = Operators.emptySubscription();
    private @Nullable Throwable sendCancelled;
    private int directionsLeft = 2;

    Both(CoreSubscriber<? super T> subscriber) {
      this.subscriber = subscriber;
    }

    @Override
    public Context currentContext() {
      return subscriber.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      input = subscription;
      subscriber.onSubscribe(this);
      // A refused second receive has this empty subscription, and fails next.
      if (subscription instanceof Receiver) {
        poller.execute(this::startSending);
      }
    }

    private void startSending() {
      if (!output.isDisposed()) {
        output.update(
            sending.subscribe(null, this::onSendFailed, this::onComplete, currentContext()));
      }
    }

    /** A peer that stops listening may still be answering, and its own end says how that went. */
    private void onSendFailed(Throwable failure) {
      if (failure instanceof SluiceException known
          && known.code() == ErrorCode.CANCELLED
          && directionsLeft == 2) {
        sendCancelled = failure;
        directionsLeft--;
      } else {
        onError(failure);
      }
    }

    @Override
    public void onNext(T message) {
      subscriber.onNext(message);
    }

    @Override
    public void onError(Throwable failure) {
      if (directionsLeft > 0) {
        directionsLeft = 0;
        cancel();
        subscriber.onError(failure);
      }
    }

    @Override
    public void onComplete() {
      if (sendCancelled != null) {
        onError(sendCancelled);
      } else if (--directionsLeft == 0) {
        subscriber.onComplete();
      }
    }

    @Override
    public void request(long count) {
      input.request(count);
    }

    @Override
    public void cancel() {
      input.cancel();
      output.dispose();
      // Just before the send and just after it there is none to cancel, but the peer still waits.
      if (input instanceof Receiver) {
        poller.execute(main::abandon);
      }
    }
  }
}
