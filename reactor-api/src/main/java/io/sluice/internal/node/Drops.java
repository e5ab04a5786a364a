package io.sluice.internal.node;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;

/**
 * Tells whether Reactor dropped a value on its way to a user who was leaving. It tells a source of
 * no drop, and a cancel alone says nothing, since many subscribers cancel once they have what they
 * want. So this knows its classes by name, and takes any other to have kept the value.
 */
final class Drops {
  private static final String REACTOR = "reactor.core.publisher.";
  private static final String TIMEOUT = "FluxTimeout$TimeoutMainSubscriber";

  /** They hand a value and the completion straight on, or drop them. */
  private static final Set<String> RELAYS =
      Set.of(
          "FluxMap$MapSubscriber",
          "FluxPeek$PeekSubscriber",
          "MonoPeekTerminal$MonoTerminalPeekSubscriber",
          "FluxDoFinally$DoFinallySubscriber",
          "FluxContextWrite$ContextWriteSubscriber",
          "FluxRetry$RetrySubscriber",
          "FluxRetryWhen$RetryWhenMainSubscriber",
          "FluxOnErrorResume$ResumeSubscriber",
          "FluxSwitchIfEmpty$SwitchIfEmptySubscriber",
          TIMEOUT,
          "SerializedSubscriber");

  /** Those of {@code subscribe} and {@code block}, which never cancel once they have a value. */
  private static final Set<String> CANCEL_ONLY_TO_LEAVE =
      Set.of("LambdaMonoSubscriber", "BlockingMonoSubscriber");

  /** They count as terminated from the moment that they give a value to the user's function. */
  private static final Set<String> TERMINATED_BY_A_VALUE =
      Set.of(
          "MonoFlatMap$FlatMapMain",
          "MonoUsingWhen$ResourceSubscriber",
          "FluxUsingWhen$ResourceSubscriber");

  private Drops() {}

  /** Call from a cancel that comes after the value has left. */
  static boolean isDropping(CoreSubscriber<?> subscriber) {
    List<Object> path = pathFrom(subscriber);
    return CANCEL_ONLY_TO_LEAVE.contains(nameOf(path.getLast().getClass()))
        || (path.stream().map(stage -> nameOf(stage.getClass())).anyMatch(TIMEOUT::equals)
            && isFromTimeout());
  }

  /** Call when {@code onNext} has returned. */
  static boolean neverArrived(CoreSubscriber<?> subscriber) {
    Object receiver = pathFrom(subscriber).getLast();
    return receiver instanceof Future<?> future
        ? future.isCancelled()
        : TERMINATED_BY_A_VALUE.contains(nameOf(receiver.getClass()))
            && !Scannable.from(receiver).scanOrDefault(Scannable.Attr.TERMINATED, true);
  }

  /** A {@code timeout} starts a cancel, rather than pass one on, only if it takes no value. */
  private static boolean isFromTimeout() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> frame.getClassName().equals(REACTOR + TIMEOUT))
                    .limit(1)
                    .anyMatch(frame -> !frame.getMethodName().equals("cancel")));
  }

  /** The relays that a value passes, and last the subscriber behind them. */
  private static List<Object> pathFrom(CoreSubscriber<?> subscriber) {
    List<Object> path = new ArrayList<>(List.of(subscriber));
    while (RELAYS.contains(nameOf(path.getLast().getClass()))
        && Scannable.from(path.getLast()).scanUnsafe(Scannable.Attr.ACTUAL)
            instanceof CoreSubscriber<?> behind) {
      path.add(behind);
    }
    return path;
  }

  private static String nameOf(Class<?> type) {
    return type.getName().replace(REACTOR, "");
  }
}
