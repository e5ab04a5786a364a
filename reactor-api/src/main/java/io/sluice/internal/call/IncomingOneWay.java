package io.sluice.internal.call;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Stream;
import reactor.core.publisher.Flux;

/** Gives a message to its handler, tells the caller so, and lets the handler run on. */
final class IncomingOneWay extends IncomingCall {
  IncomingOneWay(Dispatcher dispatcher, Routes.Handler handler, Stream stream) {
    super(dispatcher, handler, stream);
  }

  @Override
  void onRequest(Object request) {
    if (!dispatcher.tryStartOneWay()) {
      abort(
          TransportException.refusal(
              Fault.TOO_MANY_STREAMS,
              "The peer is still handling maxStreams one-way messages. Slow down, or use a channel, which has backpressure."));
      return;
    }
    Flux.from(invoke(request))
        .subscribe(
            null,
            failure -> {
              logFailure(failure);
              onHandlerEnded();
            },
            this::onHandlerEnded);
    stream.complete();
  }

  private void onHandlerEnded() {
    if (dispatcher.poller.isCurrent()) {
      dispatcher.onOneWayEnded();
    } else {
      dispatcher.poller.execute(dispatcher::onOneWayEnded);
    }
  }

  @Override
  void stopHandler() {}
}
