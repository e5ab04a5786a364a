package io.sluice.internal.call;

import io.sluice.Blocking;
import io.sluice.Route;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/**
 * A blocking handler and its limits, which all the pollers that serve it share. Each route has its
 * own, so that one whose handlers are stuck does not hold up the others. Any thread.
 */
final class BlockingRoute {
  static final int DEFAULT_RUNNING = 1024;
  static final int DEFAULT_WAITING = 16_384;
  static final int MAX_LIMIT = 1 << 20;

  /** A call or a one-way handler is run as a stream of one reply at most. */
  final Blocking.Stream<Object, Object> handler;

  final Semaphore running;
  final ThreadFactory threads;
  final ReuseCheck reuse = new ReuseCheck();

  private final Route route;
  private final Semaphore open;
  private final int maxOpen;

  BlockingRoute(
      Route route, Blocking.Stream<Object, Object> handler, int maxRunning, int maxWaiting) {
    this.route = route;
    this.handler = handler;
    maxOpen = maxRunning + maxWaiting;
    running = new Semaphore(maxRunning, true);
    open = new Semaphore(maxOpen);
    // A poller's inheritable thread-locals are those of whichever thread happened to start it.
    threads =
        Thread.ofVirtual()
            .name("sluice-handler-" + route.name())
            .inheritInheritableThreadLocals(false)
            .factory();
  }

  /** Runs the handler once for each subscription, as an interceptor that retries expects. */
  Flux<Object> replies(IncomingCall call, Object request) {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Object> subscriber) {
        new BlockingTask(BlockingRoute.this, call, request, subscriber).subscribe();
      }
    };
  }

  /** Counts a call as open before any interceptor sees it, or returns why it is refused. */
  @Nullable TransportException admit(Poller poller) {
    if (poller.isSimulated() && route instanceof Route.Stream<?, ?>) {
      return TransportException.refusal(
          Fault.UNSUPPORTED,
          "The peer's route \"%s\" is a blockingStream, which needs a thread to wait for demand on. A simulation has none, so give it a stream handler."
              .formatted(route.name()));
    }
    return open.tryAcquire() ? null : full();
  }

  /** Counts the call as open until {@code replies} end, or are cancelled. */
  Flux<Object> closingAfter(Flux<Object> replies) {
    // Unlike doFinally, this frees the place before the caller can hear and call again.
    return Flux.using(() -> open, _ -> replies, Semaphore::release, true);
  }

  private TransportException full() {
    return TransportException.refusal(
        Fault.TOO_MANY_STREAMS,
        "The peer's route \"%s\" has %d calls running or waiting, which is its blockingLimit. Try later or elsewhere, or raise that limit."
            .formatted(route.name(), maxOpen));
  }
}
