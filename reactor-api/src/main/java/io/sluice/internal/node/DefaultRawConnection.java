package io.sluice.internal.node;

import io.sluice.RawConnection;
import io.sluice.RawMessage;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.internal.flow.RawReceiver;
import io.sluice.transport.Limits;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.session.RawSession;
import io.sluice.transport.session.Session;
import io.sluice.verbs.Address;
import io.sluice.verbs.Operation;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A {@link RawConnection} over a raw session. */
final class DefaultRawConnection extends BaseConnection implements RawConnection {
  private final RawSession session;
  private final RawReceiver receiver;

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
            this::onArrival);
    receiver = new RawReceiver(session);
  }

  private void onArrival() {
    receiver.onSignal();
  }

  @Override
  protected Session session() {
    return session;
  }

  @Override
  public Flux<RawMessage> receive() {
    return AcceptedHandler.watch(
        this,
        new Flux<>() {
          @Override
          public void subscribe(CoreSubscriber<? super RawMessage> subscriber) {
            receiver.subscribe(subscriber);
          }
        });
  }

  @Override
  public void onClosed(@Nullable TransportException why) {
    receiver.onClosed(why);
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
