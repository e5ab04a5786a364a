package io.sluice.internal.node;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Counters;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.internal.Outcome;
import io.sluice.internal.call.Calls;
import io.sluice.internal.call.CallsThrough;
import io.sluice.internal.call.Dispatcher;
import io.sluice.internal.call.Routes;
import io.sluice.internal.call.Target;
import io.sluice.internal.flow.Exchange;
import io.sluice.internal.flow.Inbox;
import io.sluice.internal.flow.MainOutput;
import io.sluice.internal.flow.PollerScheduler;
import io.sluice.internal.memory.Notifier;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Timer;
import io.sluice.transport.session.FramedSession;
import io.sluice.transport.stream.Multiplexer;
import io.sluice.transport.stream.Stream;
import io.sluice.transport.stream.StreamAcceptor;
import io.sluice.verbs.Address;
import io.sluice.verbs.Operation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** A {@link Connection} over a session. */
final class DefaultConnection extends BaseConnection
    implements Connection, CallsThrough, StreamAcceptor {
  private record Ends(
      MainOutput output, Inbox<Object> input, Notifier notifier, Inbox<Integer> notifications) {}

  private final FramedSession session;
  private final Dispatcher dispatcher;
  private final PollerScheduler scheduler;
  private final Outcome draining = new Outcome();
  private final Calls calls;
  private final Duration closeTimeout;
  private final Map<Long, Outcome> recalls = new HashMap<>(0);
  private final AtomicInteger unsentNotifications = new AtomicInteger();
  private final Outcome unusable = new Outcome();
  private @Nullable Ends ends;

  DefaultConnection(Poller poller, NodeSettings settings, Address peer, Routes routes) {
    super(poller, settings.limits(), peer);
    dispatcher =
        new Dispatcher(
            this,
            poller,
            routes,
            settings.limits().maxStreams(),
            draining.asMono(),
            handlers,
            () -> poller.raise(session()));
    scheduler = new PollerScheduler(poller);
    session = new FramedSession(poller, settings.limits(), settings.secret(), this, this);
    closeTimeout = settings.limits().closeTimeout();
    calls = new Calls(Target.of(session));
  }

  @Override
  protected FramedSession session() {
    return session;
  }

  @Override
  public void onOpen() {
    Multiplexer streams = session.streams();
    ends =
        new Ends(
            new MainOutput(poller, streams.main(), draining.asMono()),
            new Inbox<>(poller, streams.main(), "A connection's receive"),
            new Notifier(streams.notifications()),
            new Inbox<>(poller, streams.notifications(), "A connection's notifications"));
    super.onOpen();
  }

  @Override
  public void onOpen(Stream stream, SegmentBuffer header, int offset, int length) {
    dispatcher.onOpen(stream, header, offset, length);
  }

  @Override
  public void onNoMoreCalls() {
    dispatcher.onConnectionEnding();
    unusable.complete();
  }

  @Override
  public void onClosed(@Nullable TransportException failure) {
    List.copyOf(recalls.keySet()).forEach(this::onRecalled);
    super.onClosed(failure);
  }

  @Override
  public void onDraining() {
    draining.complete();
  }

  @Override
  public boolean isIdle() {
    return dispatcher.isIdle();
  }

  /** Completes as soon as a new call would be refused. */
  Mono<Void> onUnusable() {
    return unusable.asMono();
  }

  private Ends ends() {
    return requireNonNull(ends);
  }

  @Override
  void onHandlerEnded(@Nullable Throwable failure) {
    ends().output().endWithHandler(failure);
    super.onHandlerEnded(failure);
  }

  @Override
  public <T> Mono<Void> send(Publisher<? extends T> source, Codec<T> codec) {
    return ends().output().send(source, codec);
  }

  @Override
  @SuppressWarnings("unchecked") // The one subscriber's codec decides the type.
  public <T> Flux<T> receive(Codec<T> codec) {
    return AcceptedHandler.watch(this, ((Inbox<T>) ends().input()).flux(codec));
  }

  @Override
  public <T> Flux<T> exchange(Publisher<? extends T> source, Codec<T> codec) {
    return new Exchange<>(
        receive(codec), send(source, codec).then(closeOutput()), ends().output(), poller);
  }

  @Override
  public Mono<Void> closeOutput() {
    return ends().output().close();
  }

  @Override
  public Mono<Void> writeAndNotify(RemoteRegion remote, long offset, Region from, int value) {
    return Mono.defer(
        () -> {
          Sinks.Empty<Void> sent = Sinks.empty();
          AtomicBoolean settled = new AtomicBoolean();
          reserve(unsentNotifications);
          // The place is held until the notification leaves, even if the subscriber cancels first.
          Runnable notify =
              () -> {
                if (settled.getAndSet(true)) {
                  unsentNotifications.incrementAndGet();
                }
                sent.asMono()
                    .subscribe(
                        null,
                        _ -> unsentNotifications.decrementAndGet(),
                        unsentNotifications::decrementAndGet);
                ends().notifier().add(value, sent);
              };
          return transfer(Operation.WRITE, remote, offset, from, 0, notify)
              .doFinally(_ -> unsentNotifications.addAndGet(settled.getAndSet(true) ? 0 : -1))
              .then(sent.asMono());
        });
  }

  @Override
  protected Mono<Void> recall(long handle) {
    if (!session.streams().recall(handle)) {
      return Mono.empty();
    }
    Outcome answer = new Outcome();
    recalls.put(handle, answer);
    Timer limit = poller.newTimer(() -> onRecalled(handle));
    limit.start(closeTimeout);
    return answer.asMono().doOnTerminate(limit::cancel);
  }

  @Override
  public void onRecalled(long handle) {
    Outcome answer = recalls.remove(handle);
    if (answer != null) {
      answer.complete();
    }
  }

  @Override
  public void onRecall(long handle) {
    giveBack(handle).subscribe(null, null, () -> session.streams().answerRecall(handle));
  }

  @Override
  public Flux<Integer> notifications() {
    return ends().notifications().flux(Codec.int32());
  }

  @Override
  public Counters counters() {
    return this::count;
  }

  @Override
  public Scheduler scheduler() {
    return scheduler;
  }

  @Override
  public Calls calls() {
    return calls;
  }
}
