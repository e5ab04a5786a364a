package io.sluice.internal.topic;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Signal;

/**
 * Who is publishing on a topic: one feed, or any number of threads with a message each. The topic
 * ends only once they have all let go, so a message that is on its way in comes before the end.
 */
final class Publishers {
  private static final int FEEDING = -1;
  private static final int ENDED = -2;

  /** The number of threads with a message, or one of the constants. */
  private final AtomicInteger state = new AtomicInteger();

  private final AtomicReference<@Nullable Feed<?>> feed = new AtomicReference<>();
  private final AtomicReference<@Nullable Signal<?>> lastSignal = new AtomicReference<>();
  private final Runnable onEnded;

  Publishers(Runnable onEnded) {
    this.onEnded = onEnded;
  }

  @Nullable Feed<?> feed() {
    return feed.get();
  }

  void enter() {
    if (lastSignal.get() != null || state.getAndUpdate(now -> now < 0 ? now : now + 1) < 0) {
      throw refusal();
    }
  }

  void exit() {
    state.decrementAndGet();
    endIfFree();
  }

  void claim(Feed<?> claimant) {
    if (!state.compareAndSet(0, FEEDING)) {
      throw refusal();
    }
    feed.set(claimant);
    // An end that came just before may have found no feed to stop.
    if (lastSignal.get() != null) {
      release(claimant);
      throw hasEnded();
    }
  }

  void release(Feed<?> claimant) {
    state.compareAndSet(FEEDING, 0);
    feed.compareAndSet(claimant, null);
    endIfFree();
  }

  void end(Signal<?> how) {
    if (lastSignal.compareAndSet(null, how)) {
      Feed<?> running = feed.get();
      if (running != null) {
        running.stop(hasEnded());
      }
      endIfFree();
    }
  }

  private void endIfFree() {
    if (lastSignal.get() != null && state.compareAndSet(0, ENDED)) {
      onEnded.run();
    }
  }

  /** How the topic has ended, if it has. No message is published after that. */
  @Nullable Signal<?> ending() {
    Signal<?> how = lastSignal.get();
    return how != null && state.get() == ENDED ? how : null;
  }

  private SluiceException refusal() {
    return lastSignal.get() != null
        ? hasEnded()
        : Failures.of(
            ErrorCode.INVALID_USE,
            "A feed must be its topic's only publisher. Merge the sources, or use tryPublish for all of them.");
  }

  private static SluiceException hasEnded() {
    return Failures.of(ErrorCode.CLOSED, "The topic has ended. Create another.");
  }
}
