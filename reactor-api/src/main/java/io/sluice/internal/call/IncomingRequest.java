package io.sluice.internal.call;

import static java.util.Objects.requireNonNull;

import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Source;
import io.sluice.transport.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Answers a request with one reply at most. */
final class IncomingRequest extends IncomingCall implements Source.Single {
  private @Nullable Object reply;
  private @Nullable Reply running;

  IncomingRequest(Dispatcher dispatcher, Routes.Handler handler, Stream stream) {
    super(dispatcher, handler, stream);
  }

  @Override
  void onRequest(Object request) {
    Publisher<Object> result = invoke(request);
    if (result instanceof Fuseable.ScalarCallable<?> known) {
      try {
        onReply(known.call());
      } catch (Exception failure) {
        fail(failure);
      }
      return;
    }
    // Mono.from would cancel an interceptor's Flux at the reply, rather than let it complete.
    running = new Reply();
    (result instanceof Mono<Object> mono ? mono : Flux.from(result).singleOrEmpty())
        .subscribe(running);
    if (!isWanted()) {
      stopHandler();
    }
  }

  private void onReply(@Nullable Object value) {
    reply = value;
    if (!isWanted()) {
      stopHandler();
    } else if (value == null) {
      stream().complete();
    } else if (onTurn(0)) {
      stream().schedule();
    }
  }

  @Override
  public boolean onTurn(int quantumBytes) {
    Object value = reply;
    if (value == null) {
      return false;
    }
    try {
      return !stream().writeOnly(value, requireNonNull(handler.reply()), this)
          && stream().peerDemand() > 0;
    } catch (TransportException failure) {
      fail(failure);
      return false;
    }
  }

  @Override
  public void onTaken() {
    reply = null;
  }

  @Override
  void stopHandler() {
    Object unsent = reply;
    reply = null;
    if (unsent != null) {
      requireNonNull(handler.reply()).discard(unsent, Context.empty());
    }
    if (running != null) {
      running.cancel();
    }
  }

  /** Reactor's own subscribers drop a value that races a cancel, where its codec must free it. */
  private final class Reply extends Operators.DeferredSubscription
      implements CoreSubscriber<Object> {
    private boolean hasValue;

    @Override
    public void onSubscribe(Subscription subscription) {
      request(Long.MAX_VALUE);
      var _ = set(subscription);
    }

    @Override
    public void onNext(Object value) {
      hasValue = true;
      onPoller(() -> onReply(value));
    }

    @Override
    public void onError(Throwable failure) {
      onPoller(() -> fail(failure));
    }

    @Override
    public void onComplete() {
      if (!hasValue) {
        onPoller(() -> onReply(null));
      }
    }
  }
}
