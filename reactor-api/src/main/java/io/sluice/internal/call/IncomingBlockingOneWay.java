package io.sluice.internal.call;

import io.sluice.transport.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/**
 * Tells the caller that its message has arrived only once the blocking handler starts. So a route
 * at its limit slows its senders, and a message that waits can still expire or be cancelled.
 */
final class IncomingBlockingOneWay extends IncomingCall {
  private @Nullable Disposable subscription;
  private volatile boolean started;
  private boolean ended;

  IncomingBlockingOneWay(Dispatcher dispatcher, Routes.Handler handler, Stream stream) {
    super(dispatcher, handler, stream);
  }

  @Override
  void onRequest(Object request) {
    // Counted apart from the handler's thread, since the interceptors may outlast that.
    dispatcher.onBlockingStarted();
    subscription =
        Flux.from(invoke(request)).subscribe(null, this::onThrown, () -> onPoller(this::end));
    if (!isWanted()) {
      stopHandler();
    }
  }

  @Override
  void onBlockingHandlerStarted() {
    started = true;
    onPoller(this::acknowledge);
  }

  @Override
  boolean isExpired() {
    return !started && super.isExpired();
  }

  private void acknowledge() {
    if (isWanted()) {
      stream().complete();
    }
  }

  @Override
  public void onThrown(Throwable thrown) {
    logFailure(thrown);
    onPoller(this::end);
  }

  private void end() {
    if (!ended) {
      ended = true;
      acknowledge();
      dispatcher.onBlockingEnded();
    }
  }

  @Override
  void stopHandler() {
    if (!started && subscription != null) {
      subscription.dispose();
      end();
    }
  }
}
