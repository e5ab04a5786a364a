package io.sluice.latency;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/**
 * The requests in flight. Their subscribers are reused, so the generator makes no garbage. Replies
 * may come on any thread, and cross to the generator's on a lock-free stack.
 */
final class OpenRequests {
  private final List<Supplier<? extends Mono<?>>> connections;
  private final LongSupplier clock;
  private final boolean scheduled;
  private final int limit;
  private final List<Request> all = new ArrayList<>();
  private final AtomicReference<@Nullable Request> ended = new AtomicReference<>();
  private volatile Runnable afterEach = () -> {};
  private @Nullable Request free;
  private int inFlight;
  private int nextConnection;

  OpenRequests(List<Supplier<? extends Mono<?>>> connections, Load load, LongSupplier clock) {
    this.connections = connections;
    this.clock = clock;
    this.scheduled = load.isScheduled();
    this.limit = scheduled ? load.maxInFlight() : connections.size();
  }

  /** Has each request's end wake a generator that sleeps. */
  void afterEach(Runnable wake) {
    afterEach = wake;
  }

  void wake() {
    afterEach.run();
  }

  boolean hasRoom() {
    return inFlight < limit;
  }

  int inFlight() {
    return inFlight;
  }

  void send(long dueNanos) {
    Request request = free;
    if (request == null) {
      request = new Request(all.size());
      all.add(request);
    } else {
      free = request.next;
    }
    if (scheduled) {
      request.connection = nextConnection;
      nextConnection = (nextConnection + 1) % connections.size();
    }
    inFlight++;
    request.sender = Thread.currentThread();
    request.sentNanos = clock.getAsLong();
    request.dueNanos = scheduled ? dueNanos : request.sentNanos;
    Mono<?> call;
    try {
      call = requireNonNull(connections.get(request.connection).get(), "The call returned null.");
    } catch (RuntimeException e) {
      call = Mono.error(e);
    }
    call.subscribe(request);
  }

  /**
   * Records the requests that have ended since the last call.
   *
   * @param polledNanos a time when the generator's thread would have seen any reply that was ready
   */
  void collect(LoadPhase phase, SlowRequests slowest, long polledNanos) {
    Request request = ended.get() == null ? null : ended.getAndSet(null);
    while (request != null) {
      Request following = request.next;
      if (!request.cancelled) {
        request.recordIn(phase, slowest, polledNanos);
        release(request);
      }
      request = following;
    }
  }

  private void release(Request request) {
    request.failure = null;
    request.subscription.lazySet(null);
    request.next = free;
    free = request;
    inFlight--;
  }

  /** Gives up on all that are in flight. One may still end, so none is used again. */
  void cancelAll() {
    for (Request request : all) {
      request.cancelled = true;
      Subscription subscription = request.subscription.getAndSet(null);
      if (subscription != null) {
        subscription.cancel();
      }
    }
    all.clear();
    free = null;
    inFlight = 0;
  }

  private final class Request implements CoreSubscriber<Object> {
    final AtomicReference<@Nullable Subscription> subscription = new AtomicReference<>();
    int connection;
    long dueNanos;
    long sentNanos;
    long doneNanos;
    boolean endedOnSender;
    boolean cancelled;
    @Nullable Thread sender;
    @Nullable Throwable failure;
    @Nullable Request next;

    Request(int connection) {
      this.connection = connection;
    }

    void recordIn(LoadPhase phase, SlowRequests slowest, long polledNanos) {
      if (failure != null) {
        phase.onFailure(failure);
        return;
      }
      phase.onReply(dueNanos, doneNanos);
      // A reply on another thread is timed there, so it never waits for the generator's.
      long unseenFrom = endedOnSender ? Math.max(sentNanos, polledNanos) : doneNanos;
      slowest.offer(dueNanos, sentNanos, unseenFrom, doneNanos);
    }

    @Override
    public void onSubscribe(Subscription given) {
      subscription.lazySet(given);
      given.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(Object reply) {}

    @Override
    public void onError(Throwable thrown) {
      failure = thrown;
      onComplete();
    }

    @Override
    public void onComplete() {
      doneNanos = clock.getAsLong();
      endedOnSender = Thread.currentThread().equals(sender);
      do {
        next = ended.get();
      } while (!ended.compareAndSet(next, this));
      wake();
    }
  }
}
