package io.sluice.internal.node;

import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Timer;
import io.sluice.verbs.Address;
import io.sluice.verbs.Scheme;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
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
  private final Map<C, Address> attempts = new LinkedHashMap<>();
  private final Timer headStart = poller.newTimer(this::dialNext);
  private final Timer halfTime = poller.newTimer(this::askAgain);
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
    if (untried.element().scheme() == Scheme.RDMA) {
      halfTime.start(timeLeft().dividedBy(2));
    }
    dialNext();
  }

  /**
   * A vendor's connection manager may take longer than the whole connect to resend a lost request.
   * The old one is withdrawn, so that a server that was merely slow sees one peer.
   */
  private void askAgain() {
    for (C attempt : List.copyOf(attempts.keySet())) {
      if (attempt.session().mayHaveLostItsRequest()) {
        untried.add(attempts.remove(attempt));
        attempt.session().shutdown(Duration.ZERO);
      }
    }
    headStart.cancel();
    if (!untried.isEmpty()) {
      dialNext();
    }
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
    attempts.put(attempt, next);
    attempt
        .onOpened()
        .subscribe(
            null,
            cause -> {
              if (attempts.remove(attempt) != null) {
                onFailed(cause);
              }
            },
            () -> {
              attempts.remove(attempt);
              succeed(attempt);
            });
    attempt.session().dial(next, timeLeft());
  }

  private void onFailed(Throwable cause) {
    if (isOver()) {
      return;
    }
    failure = Failures.moreTelling(failure, DefaultNode.neverRan(cause));
    headStart.cancel();
    if (!untried.isEmpty()) {
      dialNext();
    } else if (attempts.isEmpty()) {
      fail(failure);
    }
  }

  @Override
  void abandon() {
    headStart.cancel();
    halfTime.cancel();
    attempts.keySet().forEach(attempt -> attempt.session().shutdown(Duration.ZERO));
  }
}
