package io.sluice.perf.doctor;

import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Function;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The time that one check may take. */
record TimeLimit(Duration duration) {
  /** A check took longer. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exceeded(Duration duration) {
      super("There was no answer within " + Formats.time((double) duration.toNanos()) + ".");
    }
  }

  /**
   * The result of {@code work}, or else what its failure means. It runs on a daemon thread that can
   * be left behind, because a call into a hung driver ignores interrupts.
   */
  <T> T run(Callable<T> work, Function<Throwable, T> onFailure) {
    return Nodes.await(
        Mono.fromCallable(() -> attempt(work, onFailure))
            .subscribeOn(Schedulers.boundedElastic())
            .timeout(duration, Mono.fromSupplier(() -> onFailure.apply(new Exceeded(duration)))));
  }

  /** Reactor would log a failure that came after the limit, so none is left for it to see. */
  private static <T> T attempt(Callable<T> work, Function<Throwable, T> onFailure) {
    try {
      return work.call();
    } catch (Exception | LinkageError e) {
      return onFailure.apply(Exceptions.unwrap(e));
    }
  }
}
