package io.sluice.internal.node;

import io.sluice.Client;
import io.sluice.ErrorCode;
import io.sluice.Lifecycle;
import io.sluice.SluiceException;
import io.sluice.internal.Closing;
import io.sluice.internal.Failures;
import io.sluice.internal.Outcome;
import io.sluice.internal.call.Calls;
import io.sluice.internal.call.CallsThrough;
import io.sluice.internal.call.Routes;
import io.sluice.internal.call.Target;
import io.sluice.internal.flow.PollerScheduler;
import io.sluice.transport.session.FramedSession;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps a connection to each of its addresses while calls are being made, and takes them in turn.
 */
final class DefaultClient implements Client, CallsThrough, Target {
  private final DefaultNode node;
  private final Routes callbacks;
  private final Member[] members;
  private final Calls calls = new Calls(this);
  private final Group<Lifecycle> connections = new Group<>();
  private final Closing closing = new Closing();
  private final Outcome stopping = new Outcome();
  private final Outcome noneWaits = new Outcome();
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile boolean closed;

  DefaultClient(DefaultNode node, Routes callbacks, List<Address> addresses) {
    this.node = node;
    this.callbacks = callbacks;
    members = addresses.stream().map(Member::new).toArray(Member[]::new);
  }

  @Override
  public Calls calls() {
    return calls;
  }

  @Override
  public @Nullable FramedSession pick() {
    if (closed) {
      return null;
    }
    if (members.length == 1) {
      return members[0].session;
    }
    // The turn moves past the members that are down, so that their neighbours get no extra share.
    for (int tried = 0; tried < members.length; tried++) {
      FramedSession session =
          members[Math.floorMod(turn.getAndIncrement(), members.length)].sessionOrConnect();
      if (session != null) {
        return session;
      }
    }
    return null;
  }

  @Override
  public Mono<FramedSession> await() {
    // The place is given up before the result is signalled, so that the next call finds it free.
    return Mono.using(
            waiting::incrementAndGet,
            place -> {
              int limit = node.settings.limits().maxStreams();
              if (place > limit) {
                return Mono.error(
                    Failures.neverRan(
                        ErrorCode.TOO_MANY_STREAMS,
                        limit
                            + " calls already wait for a connection. Limit the concurrency, or raise maxStreams."));
              }
              return closed
                  ? Mono.error(isClosed())
                  : Flux.mergeDelayError(
                          1,
                          Arrays.stream(members).map(Member::attempt).toArray(DefaultClient::monos))
                      .next()
                      .onErrorMap(failure -> Exceptions.unwrapMultiple(failure).getFirst());
            },
            _ -> waiting.decrementAndGet())
        .doFinally(
            _ -> {
              if (closed && waiting.get() == 0) {
                noneWaits.complete();
              }
            });
  }

  @SuppressWarnings("unchecked")
  private static Mono<FramedSession>[] monos(int count) {
    return (Mono<FramedSession>[]) new Mono<?>[count];
  }

  private static SluiceException isClosed() {
    return Failures.neverRan(ErrorCode.CLOSED, "The client is closed. Create another.");
  }

  @Override
  public Scheduler scheduler() {
    return schedulerFor(members[0].address);
  }

  private Scheduler schedulerFor(Address address) {
    try {
      return new PollerScheduler(node.pollers.any(address.scheme()));
    } catch (RuntimeException e) {
      throw DefaultNode.neverRan(e);
    }
  }

  @Override
  public Mono<Void> shutdown(Duration grace) {
    return closing.after(
        () -> {
          closed = true;
          Mono.defer(() -> serveWaiting(grace))
              .onErrorReturn(Duration.ZERO)
              .flatMap(
                  left -> {
                    stopping.complete();
                    return connections.shutdown(left);
                  })
              .subscribe(null, closing::fail, closing::complete);
        });
  }

  /** Lets the calls that wait for a connection get one, and gives what is left of the grace. */
  private Mono<Duration> serveWaiting(Duration grace) {
    if (waiting.get() == 0 || !grace.isPositive()) {
      return Mono.just(grace);
    }
    Scheduler clock = scheduler();
    long start = clock.now(TimeUnit.NANOSECONDS);
    return noneWaits
        .asMono()
        .timeout(Duration.ofNanos(TimeUnit.NANOSECONDS.convert(grace)), clock)
        .then(Mono.fromSupplier(() -> grace.minusNanos(clock.now(TimeUnit.NANOSECONDS) - start)));
  }

  @Override
  public Mono<Void> onClose() {
    return closing.onClose();
  }

  @Override
  public void close() {
    Closing.await(shutdown(Duration.ZERO), node.settings.limits());
  }

  /** One address, and at most one attempt to connect to it. */
  private final class Member {
    final Address address;
    volatile @Nullable FramedSession session;
    private final AtomicReference<@Nullable Mono<FramedSession>> attempt = new AtomicReference<>();
    private volatile int failures;
    private volatile long failedAtNanos;

    Member(Address address) {
      this.address = address;
    }

    @Nullable FramedSession sessionOrConnect() {
      FramedSession current = session;
      if (current == null && attempt.get() == null) {
        var _ = attempt();
      }
      return current;
    }

    /** The attempt that is under way or has succeeded; else a new one. */
    Mono<FramedSession> attempt() {
      Outcome outcome = new Outcome();
      AtomicReference<FramedSession> opened = new AtomicReference<>();
      Mono<FramedSession> result = outcome.asMono().then(Mono.fromSupplier(opened::get));
      Mono<FramedSession> current = attempt.compareAndExchange(null, result);
      if (current != null) {
        return current;
      }
      Mono.defer(this::connect)
          .takeUntilOther(stopping.asMono())
          .switchIfEmpty(Mono.error(DefaultClient::isClosed))
          .subscribe(
              connection -> {
                opened.set(connection.session());
                onConnected(connection);
                outcome.complete();
              },
              failure -> {
                attempt.set(null);
                outcome.fail(failure);
              });
      return result;
    }

    private Mono<DefaultConnection> connect() {
      Scheduler clock = schedulerFor(address);
      Mono<DefaultConnection> connect =
          node.dial(address, callbacks).doOnNext(this::adopt).doOnError(_ -> onFailed(clock));
      long wait =
          failures == 0 ? 0 : backoffNanos() - (clock.now(TimeUnit.NANOSECONDS) - failedAtNanos);
      return wait <= 0 ? connect : Mono.delay(Duration.ofNanos(wait), clock).then(connect);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One attempt at a time writes it.
    private void onFailed(Scheduler clock) {
      failedAtNanos = clock.now(TimeUnit.NANOSECONDS);
      failures++;
    }

    private long backoffNanos() {
      double doubled =
          Math.scalb((double) node.settings.firstBackoff().toNanos(), Math.min(failures - 1, 62));
      return (long)
          (Math.min(doubled, (double) node.settings.maxBackoff().toNanos())
              * node.pollers.random().nextDouble(0.5, 1));
    }

    /** Ahead of the operators, which may drop a connection that races the client's shutdown. */
    private void adopt(DefaultConnection connection) {
      if (!connection.join(connections)) {
        connection.shutdown(Duration.ZERO).subscribe();
      }
    }

    private void onConnected(DefaultConnection connection) {
      failures = 0;
      session = connection.session();
      connection
          .onUnusable()
          .subscribe(
              null,
              null,
              () -> {
                // Even the first reconnect is jittered, so that a restarted server is not met by
                // all at once.
                onFailed(connection.scheduler());
                session = null;
                attempt.set(null);
              });
    }
  }
}
