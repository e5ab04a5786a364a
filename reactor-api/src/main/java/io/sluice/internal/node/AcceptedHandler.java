package io.sluice.internal.node;

import io.sluice.Connection;
import io.sluice.internal.HandlerLog;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/**
 * A listener's handler, at work on one connection. Once it reads that connection's messages it may
 * hold some that their sender takes for delivered, so it is no longer cancelled, and a graceful
 * shutdown waits for it. Poller only.
 */
final class AcceptedHandler {
  private final BaseConnection connection;
  private final String listener;
  private boolean reading;
  private boolean ended;

  AcceptedHandler(BaseConnection connection, String listener) {
    this.connection = connection;
    this.listener = listener;
  }

  /** Notices if the subscriber to a connection's {@code messages} is part of its handler. */
  static <T> Flux<T> watch(BaseConnection connection, Flux<T> messages) {
    return Flux.deferContextual(
        context -> {
          context
              .<AcceptedHandler>getOrEmpty(connection)
              .ifPresent(handler -> connection.poller.execute(handler::onReading));
          return messages;
        });
  }

  void run(Supplier<? extends Publisher<?>> handler) {
    Disposable running;
    try {
      running =
          Flux.<Object>from(handler.get())
              .subscribe(null, this::onFailed, () -> endSoon(null), Context.of(connection, this));
    } catch (Throwable thrown) {
      // Flux.defer would not do, since Reactor rethrows the errors that it takes for fatal.
      onFailed(thrown);
      return;
    }
    // A raw connection's last messages outlive it.
    if (connection instanceof Connection) {
      connection.onClose().subscribe(null, _ -> cancelUnlessReading(running), () -> {});
    }
  }

  private void cancelUnlessReading(Disposable running) {
    if (!reading) {
      ended = true;
      running.dispose();
    }
  }

  private void onReading() {
    if (!reading && !ended) {
      reading = true;
      connection.handlers.begin();
    }
  }

  private void onFailed(Throwable failure) {
    HandlerLog.ended("The handler of " + listener, failure, true);
    endSoon(failure);
  }

  private void endSoon(@Nullable Throwable failure) {
    connection.poller.execute(
        () -> {
          ended = true;
          if (reading) {
            connection.handlers.end();
          }
          connection.onHandlerEnded(failure);
        });
  }
}
