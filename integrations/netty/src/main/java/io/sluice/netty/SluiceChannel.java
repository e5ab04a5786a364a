package io.sluice.netty;

import static java.util.Objects.requireNonNull;

import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import io.sluice.verbs.Scheme;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What listening and connected channels share: their state, and their place on an event loop. */
@SuppressWarnings("FutureReturnValueIgnored")
abstract class SluiceChannel extends AbstractChannel {
  final SluiceTransport transport;
  volatile @Nullable InetSocketAddress local;
  volatile @Nullable InetSocketAddress remote;

  /** Whether the pipeline has asked for a read that it has not yet been given. */
  boolean readPending;

  private volatile boolean open = true;
  private @Nullable IoRegistration registration;
  private @Nullable Driver driver;

  SluiceChannel(@Nullable Channel parent, SluiceTransport transport) {
    super(parent);
    this.transport = transport;
  }

  /** Whether it has anything on its loop's device, which ties it to that loop. */
  abstract boolean usesDevice();

  /** Completes a registration that the loop has taken. */
  abstract void onRegistered(ChannelPromise promise);

  /** Frees what the channel holds. Called once. */
  abstract void onClose();

  final Driver driver() {
    return requireNonNull(driver);
  }

  @Override
  protected final boolean isCompatible(EventLoop loop) {
    return loop instanceof IoEventLoop io && io.isCompatible(SluiceIoHandler.Handle.class);
  }

  @Override
  protected final void doRegister(ChannelPromise promise) {
    // On its own thread, a loop answers at once.
    Future<IoRegistration> answer = ((IoEventLoop) eventLoop()).register(new Handle());
    if (!answer.isSuccess()) {
      promise.setFailure(answer.cause());
      return;
    }
    IoRegistration granted = answer.getNow();
    if (usesDevice() && !driver().equals(granted.attachment())) {
      granted.cancel();
      promise.setFailure(
          new IllegalStateException(
              "A bound or connected Sluice channel cannot move to another event loop, since its loop owns its queues."));
      return;
    }
    registration = granted;
    driver = granted.attachment();
    onRegistered(promise);
  }

  @Override
  protected final void doDeregister() {
    if (registration != null) {
      registration.cancel();
      registration = null;
    }
  }

  @Override
  protected final void doClose() {
    if (!open) {
      return;
    }
    open = false;
    doDeregister();
    // Netty closes a channel that another loop has refused on that loop's thread.
    if (usesDevice() && !driver().poller.isCurrent()) {
      driver().poller.execute(this::onClose);
    } else {
      onClose();
    }
  }

  @Override
  protected final void doDisconnect() {
    doClose();
  }

  /** Withdraws the read that {@code autoRead} asked for. Any thread. */
  final void onAutoReadCleared() {
    if (isRegistered() && !eventLoop().inEventLoop()) {
      eventLoop().execute(() -> readPending = false);
    } else {
      readPending = false;
    }
  }

  @Override
  public final boolean isOpen() {
    return open;
  }

  @Override
  public final InetSocketAddress localAddress() {
    return (InetSocketAddress) super.localAddress();
  }

  @Override
  public final InetSocketAddress remoteAddress() {
    return (InetSocketAddress) super.remoteAddress();
  }

  @Override
  protected final @Nullable SocketAddress localAddress0() {
    return local;
  }

  @Override
  protected final @Nullable SocketAddress remoteAddress0() {
    return remote;
  }

  private final class Handle implements SluiceIoHandler.Handle {
    @Override
    public Scheme scheme() {
      return transport.scheme;
    }

    /** Events reach a channel through its poller instead. */
    @Override
    public void handle(IoRegistration unused, IoEvent event) {}

    @Override
    public void close() {
      unsafe().close(voidPromise());
    }
  }
}
