package io.sluice.internal.call;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Stream;
import reactor.core.publisher.Flux;

/** Gives a message to its handler, tells the caller so, and lets the handler run on. */
final class IncomingOneWay extends IncomingCall {
  private boolean running;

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
    running = true;
    Flux.from(invoke(request)).subscribe(null, this::onHandlerFailed, this::onHandlerEnded);
    stream().complete();
  }

  /** The caller asked only that the handler be given its message, which it was. */
  @Override
  public void onThrown(Throwable thrown) {
    onHandlerFailed(thrown);
    if (isWanted()) {
      stream().complete();
    }
  }

  private void onHandlerFailed(Throwable failure) {
    logFailure(failure);
    onHandlerEnded();
  }

  private void onHandlerEnded() {
    if (!dispatcher.poller.isCurrent()) {
      dispatcher.poller.execute(this::onHandlerEnded);
    } else if (running) {
      running = false;
      dispatcher.onOneWayEnded();
    }
  }

  @Override
  void stopHandler() {}
}
