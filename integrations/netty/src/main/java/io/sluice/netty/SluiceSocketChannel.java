package io.sluice.netty;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.util.concurrent.PromiseCombiner;
import io.sluice.transport.session.ConnectRequest;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;

/** Netty's view of a {@link Pipe}. */
@SuppressWarnings("FutureReturnValueIgnored")
final class SluiceSocketChannel extends SluiceChannel implements SocketChannel {
  private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

  private final SocketChannelConfig config = new SocketConfig(this);
  private @Nullable ConnectRequest request;
  private @Nullable Pipe pipe;

  /** The connect, or an accepted channel's registration: it ends with the handshake. */
  private @Nullable ChannelPromise opening;

  private volatile boolean connected;
  private volatile boolean inputShutdown;
  private volatile boolean outputShutdown;

  SluiceSocketChannel(SluiceTransport transport) {
    super(null, transport);
  }

  /** A channel for a detached request, which it accepts on the loop that it is registered with. */
  SluiceSocketChannel(SluiceServerSocketChannel parent, ConnectRequest request) {
    super(parent, parent.transport);
    this.request = request;
    config.setReceiveBufferSize(parent.config().getReceiveBufferSize());
    remote = Addresses.dialler(request.peerAddress());
    InetSocketAddress bound = parent.localAddress();
    local =
        !bound.isUnresolved() && bound.getAddress().isAnyLocalAddress()
            ? Addresses.withPort(remote, bound.getPort())
            : bound;
  }

  @Override
  public @Nullable SluiceServerSocketChannel parent() {
    return (SluiceServerSocketChannel) super.parent();
  }

  @Override
  public SocketChannelConfig config() {
    return config;
  }

  @Override
  public ChannelMetadata metadata() {
    return METADATA;
  }

  @Override
  public boolean isActive() {
    return connected && isOpen();
  }

  private Pipe pipe() {
    return requireNonNull(pipe);
  }

  @Override
  boolean usesDevice() {
    return pipe != null;
  }

  @Override
  void onRegistered(ChannelPromise promise) {
    ConnectRequest accepted = request;
    if (accepted != null) {
      request = null;
      opening = promise;
      pipe = new Pipe(this);
      requireNonNull(parent()).onHandshakeBegun(this);
      pipe.accept(accepted);
      return;
    }
    promise.setSuccess();
    if (isActive()) {
      pipe().reader().resume();
    }
  }

  @Override
  protected void doBind(SocketAddress address) throws BindException {
    InetSocketAddress wanted = Addresses.inet(address);
    if (wanted.getPort() != 0
        || wanted.isUnresolved()
        || !Addresses.isThisHost(wanted.getAddress())) {
      throw new BindException(
          "Cannot connect from %s: the device chooses the local address. Leave it unset."
              .formatted(wanted));
    }
  }

  private void dial(SocketAddress to, @Nullable SocketAddress from, ChannelPromise promise)
      throws BindException {
    if (from != null) {
      doBind(from);
    }
    InetSocketAddress peer = Addresses.inet(to);
    Address address = Addresses.of(transport.scheme, peer);
    remote = peer;
    opening = promise;
    pipe = new Pipe(this);
    pipe.dial(address);
    if (!promise.isVoid()) {
      promise.addListener(
          done -> {
            if (done.isCancelled()) {
              close();
            }
          });
    }
  }

  void onOpened() {
    connected = true;
    requireNonNull(endOpening()).trySuccess();
    // For an accepted channel, Netty does this at the end of the registration.
    if (parent() == null) {
      pipeline().fireChannelActive();
    }
  }

  void onFailedToOpen(IOException why) {
    ChannelPromise promise = endOpening();
    if (promise != null) {
      promise.tryFailure(why);
    }
    unsafe().close(voidPromise());
  }

  /** Ends an accepted channel's handshake, because a newer peer needs its place in the backlog. */
  void makeWay() {
    if (opening != null) {
      onFailedToOpen(
          new ConnectException(
              remote + " had not proved the secret when the backlog filled, and made way."));
    }
  }

  private @Nullable ChannelPromise endOpening() {
    ChannelPromise promise = opening;
    SluiceServerSocketChannel listener = parent();
    if (listener != null && (promise != null || request != null)) {
      listener.leaveBacklog(this);
    }
    opening = null;
    return promise;
  }

  void fail(Throwable cause) {
    pipeline().fireExceptionCaught(cause);
    unsafe().close(voidPromise());
  }

  @Override
  void onClose() {
    ChannelPromise promise = endOpening();
    if (request != null) {
      request.discard();
      request = null;
    }
    if (pipe != null) {
      pipe.close();
    }
    if (promise != null) {
      promise.tryFailure(new ClosedChannelException());
    }
  }

  @Override
  protected void doBeginRead() {
    readPending = true;
    if (connected) {
      pipe().reader().resume();
    }
  }

  @Override
  protected Object filterOutboundMessage(Object message) {
    if (message instanceof ByteBuf || message instanceof FileRegion) {
      return message;
    }
    throw new UnsupportedOperationException(
        "Cannot write a %s: a channel takes a ByteBuf or a FileRegion. Add an encoder."
            .formatted(message.getClass().getName()));
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer out) throws Exception {
    pipe().write(out);
  }

  void resumeWriting() {
    ((Operations) unsafe()).resumeWriting();
  }

  /** Takes the flushed writes that the peer has room for, before Netty fails the rest. */
  private void takeLastWrites() {
    ChannelOutboundBuffer out = unsafe().outboundBuffer();
    if (out != null && !out.isEmpty() && isActive() && config.getSoLinger() != 0) {
      pipe().writer().prepareToFinish();
      try {
        pipe().writer().write(out);
      } catch (Exception unreadable) {
        out.remove(unreadable);
      }
    }
  }

  @Override
  public boolean isInputShutdown() {
    return inputShutdown || !isActive();
  }

  @Override
  public boolean isOutputShutdown() {
    return outputShutdown || !isActive();
  }

  @Override
  public boolean isShutdown() {
    return isInputShutdown() && isOutputShutdown();
  }

  void onInputShutdown() {
    inputShutdown = true;
  }

  @Override
  public ChannelFuture shutdownInput() {
    return shutdownInput(newPromise());
  }

  @Override
  public ChannelFuture shutdownInput(ChannelPromise promise) {
    return whileActive(
        promise,
        () -> {
          onInputShutdown();
          pipe().reader().discard();
          promise.trySuccess();
        });
  }

  @Override
  public ChannelFuture shutdownOutput() {
    return shutdownOutput(newPromise());
  }

  @Override
  public ChannelFuture shutdownOutput(ChannelPromise promise) {
    return whileActive(
        promise,
        () -> {
          takeLastWrites();
          ((Operations) unsafe()).shutdownOutput(promise);
        });
  }

  @Override
  protected void doShutdownOutput() {
    outputShutdown = true;
    pipe().writer().finish();
  }

  @Override
  public ChannelFuture shutdown() {
    return shutdown(newPromise());
  }

  @Override
  public ChannelFuture shutdown(ChannelPromise promise) {
    return whileActive(
        promise,
        () -> {
          PromiseCombiner both = new PromiseCombiner(eventLoop());
          both.addAll(shutdownInput(), outputShutdown ? newSucceededFuture() : shutdownOutput());
          both.finish(promise);
        });
  }

  private ChannelFuture whileActive(ChannelPromise promise, Runnable action) {
    if (!eventLoop().inEventLoop()) {
      eventLoop().execute(() -> whileActive(promise, action));
    } else if (isActive()) {
      action.run();
    } else {
      promise.tryFailure(isOpen() ? new NotYetConnectedException() : new ClosedChannelException());
    }
    return promise;
  }

  @Override
  protected AbstractUnsafe newUnsafe() {
    return new Operations();
  }

  private final class Operations extends AbstractUnsafe {
    @Override
    public void connect(SocketAddress to, @Nullable SocketAddress from, ChannelPromise promise) {
      if (promise.isDone() || !ensureOpen(promise)) {
        return;
      }
      if (pipe != null) {
        promise.tryFailure(
            connected ? new AlreadyConnectedException() : new ConnectionPendingException());
        return;
      }
      try {
        dial(to, from, promise);
      } catch (BindException | RuntimeException badAddress) {
        promise.tryFailure(badAddress);
        close(voidPromise());
      }
    }

    @Override
    public void close(ChannelPromise promise) {
      takeLastWrites();
      super.close(promise);
    }

    void resumeWriting() {
      flush0();
    }
  }
}
