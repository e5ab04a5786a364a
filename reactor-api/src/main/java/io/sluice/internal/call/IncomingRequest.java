package io.sluice.internal.call;

import static java.util.Objects.requireNonNull;

import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Source;
import io.sluice.transport.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Answers a request with one reply at most. */
final class IncomingRequest extends IncomingCall implements Source.Single {
  private @Nullable Object reply;
  private @Nullable Disposable running;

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
    running =
        (result instanceof Mono<Object> mono ? mono : Flux.from(result).singleOrEmpty())
            .singleOptional()
            .subscribe(
                value -> onPoller(() -> onReply(value.orElse(null))),
                failure -> onPoller(() -> fail(failure)));
    if (!isWanted()) {
      stopHandler();
    }
  }

  private void onPoller(Runnable task) {
    if (dispatcher.poller.isCurrent()) {
      task.run();
    } else {
      dispatcher.poller.execute(task);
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
      running.dispose();
    }
  }
}
