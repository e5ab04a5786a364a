package io.sluice.internal.node;

import io.sluice.ErrorCode;
import io.sluice.RawConnection;
import io.sluice.RawMessage;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.internal.Failures;
import io.sluice.transport.Limits;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.session.RawSession;
import io.sluice.transport.session.Session;
import io.sluice.verbs.Address;
import io.sluice.verbs.Operation;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;

/** A {@link RawConnection} over a raw session. */
final class DefaultRawConnection extends BaseConnection implements RawConnection {
  private record Message(RawSession.Arrival arrival) implements RawMessage {
    @Override
    public byte[] bytes() {
      return arrival.bytes();
    }

    @Override
    public OptionalInt immediate() {
      Integer immediate = arrival.immediate();
      return immediate == null ? OptionalInt.empty() : OptionalInt.of(immediate);
    }

    @Override
    public OptionalInt bytesWritten() {
      return arrival.written() < 0 ? OptionalInt.empty() : OptionalInt.of(arrival.written());
    }
  }

  private final RawSession session;
  private final AtomicBoolean taken = new AtomicBoolean();
  private @Nullable FluxSink<RawMessage> subscriber;
  private @Nullable TransportException failure;
  private boolean ended;

  DefaultRawConnection(Poller poller, Limits limits, Address peer, RawOptions options) {
    super(poller, limits, peer);
    session =
        new RawSession(
            poller,
            limits,
            options.receiveCount(),
            options.receiveBytes(),
            options.privateData(),
            this,
            this::deliver);
  }

  @Override
  protected Session session() {
    return session;
  }

  @Override
  public Flux<RawMessage> receive() {
    return Flux.create(
        sink -> {
          if (taken.getAndSet(true)) {
            throw Failures.of(
                ErrorCode.INVALID_USE,
                "A raw connection's receive takes one subscriber, and has had it. Use share() for several.");
          }
          poller.execute(
              () -> {
                subscriber = sink;
                sink.onRequest(_ -> poller.execute(this::deliver));
                sink.onCancel(() -> poller.execute(() -> subscriber = null));
                deliver();
              });
        });
  }

  private void deliver() {
    FluxSink<RawMessage> sink = subscriber;
    if (sink == null) {
      return;
    }
    while (session.hasArrival() && sink.requestedFromDownstream() > 0 && !sink.isCancelled()) {
      sink.next(new Message(session.take()));
    }
    if (ended && !session.hasArrival()) {
      subscriber = null;
      if (failure == null) {
        sink.complete();
      } else {
        sink.error(Failures.from(failure));
      }
    }
  }

  @Override
  public void onClosed(@Nullable TransportException why) {
    ended = true;
    failure = why;
    deliver();
    super.onClosed(why);
  }

  @Override
  public Mono<Void> send(Region message) {
    return sendUnframed(Operation.SEND, message, 0);
  }

  @Override
  public Mono<Void> send(Region message, int immediate) {
    return sendUnframed(Operation.SEND_WITH_IMMEDIATE, message, immediate);
  }

  @Override
  public Mono<Void> write(RemoteRegion remote, long offset, Region from, int immediate) {
    return transfer(Operation.WRITE_WITH_IMMEDIATE, remote, offset, from, immediate, () -> {});
  }

  @Override
  public byte[] peerPrivateData() {
    return session.peerPrivateData();
  }
}
