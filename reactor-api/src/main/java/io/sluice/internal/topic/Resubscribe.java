package io.sluice.internal.topic;

import io.sluice.SluiceException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.util.retry.Retry;

/** A follower's default policy: to try again for as long as only the server or the path fails. */
public final class Resubscribe extends Retry {
  /** Short, because a client has a backoff of its own between its attempts to connect. */
  private static final Duration PAUSE = Duration.ofMillis(100);

  /**
   * A call may meet a connection just as that ends. Only a caller that has itself ended refuses
   * every call in that way.
   */
  private static final int MAX_REFUSALS_IN_A_ROW = 5;

  @Override
  public Publisher<?> generateCompanion(Flux<RetrySignal> failures) {
    AtomicInteger refusals = new AtomicInteger();
    return Retry.fixedDelay(Long.MAX_VALUE, PAUSE)
        .filter(failure -> failure instanceof SluiceException known && mayPass(known, refusals))
        .generateCompanion(failures);
  }

  private static boolean mayPass(SluiceException failure, AtomicInteger refusals) {
    return switch (failure.code()) {
      case CLOSED, CONNECTION_LOST ->
          refusals.updateAndGet(count -> failure.neverRan() ? count + 1 : 0)
              < MAX_REFUSALS_IN_A_ROW;
      case UNAVAILABLE -> {
        refusals.set(0);
        yield true;
      }
      default -> false;
    };
  }
}
