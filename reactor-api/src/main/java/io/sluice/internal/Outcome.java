package io.sluice.internal;

import io.sluice.transport.poller.CurrentPoller;
import io.sluice.transport.poller.Poller;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * Something that succeeds or fails once, and tells every subscriber in the order of their coming.
 * One of Reactor's sinks would stop at the first that throws an error it takes for fatal. Any
 * thread.
 */
public final class Outcome {
  /** Enough for Sluice's own book-keeping, which subscribes first. */
  private static final int TOLD_AT_ONCE = 8;

  private final Set<MonoSink<Void>> waiting = new LinkedHashSet<>();
  private boolean settled;
  private @Nullable Throwable failure;

  public void complete() {
    settle(null);
  }

  public void fail(Throwable cause) {
    settle(cause);
  }

  public Mono<Void> asMono() {
    return Mono.create(
        subscriber -> {
          if (add(subscriber)) {
            subscriber.onCancel(() -> remove(subscriber));
          } else {
            tell(subscriber);
          }
        });
  }

  private synchronized boolean add(MonoSink<Void> subscriber) {
    return !settled && waiting.add(subscriber);
  }

  private synchronized void remove(MonoSink<Void> subscriber) {
    waiting.remove(subscriber);
  }

  private void settle(@Nullable Throwable cause) {
    List<MonoSink<Void>> subscribers;
    synchronized (this) {
      if (settled) {
        return;
      }
      settled = true;
      failure = cause;
      subscribers = List.copyOf(waiting);
      waiting.clear();
    }
    tellAll(subscribers.iterator());
  }

  /** A poller tells a crowd over several turns. */
  private void tellAll(Iterator<MonoSink<Void>> subscribers) {
    Poller poller = CurrentPoller.get();
    for (int told = 0; subscribers.hasNext(); told++) {
      if (poller != null && !poller.budget().spend(1) && told >= TOLD_AT_ONCE) {
        poller.execute(() -> tellAll(subscribers));
        return;
      }
      try {
        tell(subscribers.next());
      } catch (Throwable thrown) {
        Poller.report(thrown);
      }
    }
  }

  private void tell(MonoSink<Void> subscriber) {
    if (failure == null) {
      subscriber.success();
    } else {
      subscriber.error(failure);
    }
  }
}
