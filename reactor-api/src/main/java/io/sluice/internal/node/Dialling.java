package io.sluice.internal.node;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Timer;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Connects to whichever address of a host answers first. The next is dialled when one fails or
 * stays silent for a moment, and a slow one keeps its chance meanwhile.
 */
final class Dialling<C extends BaseConnection> extends Opening<C> {
  private static final long MAX_HEAD_START_NANOS = 250_000_000;

  private final BiFunction<Poller, Address, C> factory;
  private final Queue<Address> untried = new ArrayDeque<>();
  private final Set<C> attempts = new LinkedHashSet<>();
  private final Timer headStart = poller.newTimer(this::dialNext);
  private @Nullable SluiceException failure;

  Dialling(
      DefaultNode node,
      Address address,
      Handover<? super C> handover,
      BiFunction<Poller, Address, C> factory) {
    super(node, address, handover);
    this.factory = factory;
  }

  @Override
  void open(List<Address> candidates) {
    untried.addAll(candidates);
    dialNext();
  }

  private void dialNext() {
    Address next = untried.remove();
    if (!untried.isEmpty()) {
      long share = timeLeft().toNanos() / (untried.size() + 1);
      headStart.start(Duration.ofNanos(Math.min(share, MAX_HEAD_START_NANOS)));
    }
    C attempt;
    try {
      attempt = factory.apply(poller, next);
      node.enrol(attempt, false);
    } catch (RuntimeException | OutOfMemoryError e) {
      onFailed(e);
      return;
    }
    attempts.add(attempt);
    attempt
        .onOpened()
        .doOnTerminate(() -> attempts.remove(attempt))
        .subscribe(null, this::onFailed, () -> succeed(attempt));
    attempt.session().dial(next, timeLeft());
  }

  private void onFailed(Throwable cause) {
    if (isOver()) {
      return;
    }
    SluiceException latest = DefaultNode.neverRan(cause);
    if (failure == null || (isUnanswered(failure) && !isUnanswered(latest))) {
      failure = latest;
    }
    headStart.cancel();
    if (!untried.isEmpty()) {
      dialNext();
    } else if (attempts.isEmpty()) {
      fail(failure);
    }
  }

  /** Such a failure says less than a refusal from another address does. */
  private static boolean isUnanswered(SluiceException failure) {
    return failure.code() == ErrorCode.UNAVAILABLE || failure.code() == ErrorCode.BAD_ADDRESS;
  }

  @Override
  void abandon() {
    headStart.cancel();
    attempts.forEach(attempt -> attempt.session().shutdown(Duration.ZERO));
  }
}
