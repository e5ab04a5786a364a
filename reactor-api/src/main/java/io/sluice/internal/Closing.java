package io.sluice.internal;

import io.sluice.transport.Limits;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The end of something closeable: starts it once, and tells those who wait. */
public final class Closing {
  private final Outcome closed = new Outcome();

  public void complete() {
    closed.complete();
  }

  public void fail(Throwable cause) {
    closed.fail(cause);
  }

  public Mono<Void> onClose() {
    return closed.asMono();
  }

  /** Runs {@code begin} on subscription, and completes once closed, however that came about. */
  public Mono<Void> after(Runnable begin) {
    return Mono.fromRunnable(begin).then(onClose()).onErrorComplete();
  }

  /** Starts {@code shutdown}, and waits for it if this thread may. */
  public static void await(Mono<Void> shutdown, Limits limits) {
    CountDownLatch done = new CountDownLatch(1);
    shutdown.subscribe(null, _ -> done.countDown(), done::countDown);
    if (!Schedulers.isInNonBlockingThread()) {
      try {
        // Two steps of an orderly close, and as long again for freeing.
        boolean _ =
            done.await(limits.closeTimeout().multipliedBy(4).toNanos(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
