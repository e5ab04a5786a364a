package io.sluice.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.sluice.ErrorCode;
import io.sluice.Route;
import io.sluice.SluiceException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** The observation of one end of one call, from its subscription to whatever ends it first. */
final class CallObservation {
  /** An end of a call, with its outcome for a failure that has no error code. */
  enum Side {
    CLIENT("sluice.client", "UNKNOWN"),
    SERVER("sluice.server", ErrorCode.HANDLER_FAILED.name());

    private final String observationName;
    private final String otherFailure;

    Side(String observationName, String otherFailure) {
      this.observationName = observationName;
      this.otherFailure = otherFailure;
    }
  }

  /** The key of ObservationThreadLocalAccessor, a class that needs a further library to compile. */
  private static final String CONTEXT_KEY = "micrometer.observation";

  private final Side side;
  private final Observation observation;

  /** A cancel can follow the last signal, or race it from another thread. */
  private final AtomicBoolean stopped = new AtomicBoolean();

  CallObservation(
      ObservationRegistry registry,
      Side side,
      Route route,
      Observation.Context context,
      ContextView subscriber) {
    this.side = side;
    // The context is filled in first, so that an ObservationPredicate can choose by it.
    context.setContextualName(route.name());
    context.addLowCardinalityKeyValues(
        KeyValues.of("sluice.route", route.name(), "sluice.kind", kindOf(route)));
    subscriber.<Observation>getOrEmpty(CONTEXT_KEY).ifPresent(context::setParentObservation);
    observation = Observation.createNotStarted(side.observationName, () -> context, registry);
  }

  private static String kindOf(Route route) {
    return switch (route) {
      case Route.OneWay<?> _ -> "one_way";
      case Route.Call<?, ?> _ -> "call";
      case Route.Stream<?, ?> _ -> "stream";
      case Route.Channel<?, ?> _ -> "channel";
    };
  }

  /** Starts now, so the result must be subscribed to at once, and only once. */
  Flux<Object> observe(Flux<Object> replies) {
    if (observation.isNoop()) {
      return replies;
    }
    observation.start();
    // doFinally would also count the time that the subscriber spends on the last signal.
    return replies
        .doOnComplete(() -> stop("OK", null))
        .doOnError(failure -> stop(outcomeOf(failure), failure))
        .doOnCancel(() -> stop(ErrorCode.CANCELLED.name(), null))
        .contextWrite(context -> context.put(CONTEXT_KEY, observation));
  }

  private String outcomeOf(Throwable failure) {
    return failure instanceof SluiceException known ? known.code().name() : side.otherFailure;
  }

  private void stop(String outcome, @Nullable Throwable failure) {
    if (stopped.getAndSet(true)) {
      return;
    }
    observation.lowCardinalityKeyValue("sluice.outcome", outcome);
    if (failure instanceof SluiceException known && known.code() == ErrorCode.APPLICATION) {
      // The peer chooses this number, so it must not become a meter's tag.
      observation.highCardinalityKeyValue(
          "sluice.application.code", Integer.toString(known.applicationCode()));
    }
    if (failure != null) {
      observation.error(failure);
    }
    observation.stop();
  }
}
