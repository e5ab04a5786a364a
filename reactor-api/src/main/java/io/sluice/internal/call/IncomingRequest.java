package io.sluice.internal.call;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.flow.Sender;
import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Encoder;
import io.sluice.transport.stream.Stream;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Answers a request with one reply at most. */
final class IncomingRequest extends IncomingCall implements Encoder<Object> {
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
    if (!stream.isWritable()) {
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
    if (value == null) {
      stream.complete();
    } else if (!stream.isWritable()) {
      stopHandler();
    } else if (onTurn(0)) {
      stream.schedule();
    }
  }

  @Override
  public boolean onTurn(int quantumBytes) {
    Object value = reply;
    if (value == null) {
      return false;
    }
    try {
      if (stream.write(value, this) < 0) {
        return stream.peerDemand() > 0;
      }
      reply = null;
      stream.complete();
    } catch (TransportException failure) {
      fail(failure);
    }
    return false;
  }

  @Override
  public int encode(Object message, MemorySegment target, long offset, int room) {
    return Sender.encode(message, requireNonNull(handler.reply()), target, offset, room);
  }

  @Override
  void stopHandler() {
    Object unsent = reply;
    reply = null;
    if (unsent != null) {
      Sender.discard(unsent, requireNonNull(handler.reply()), Context.empty());
    }
    if (running != null) {
      running.dispose();
    }
  }
}
