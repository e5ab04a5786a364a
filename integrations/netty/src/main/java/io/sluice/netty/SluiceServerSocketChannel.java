package io.sluice.netty;

import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.session.Acceptor;
import io.sluice.transport.session.ConnectRequest;
import io.sluice.verbs.VerbsException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.channels.AlreadyBoundException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Listens, and turns each request into a channel that finishes the handshake on its own loop. */
final class SluiceServerSocketChannel extends SluiceChannel implements ServerSocketChannel {
  private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);
  private static final int PORTS_TO_TRY = 256;

  private final ServerSocketChannelConfig config = new ServerConfig(this);
  private final Queue<SluiceSocketChannel> unread = new ArrayDeque<>();

  /** The peers that wait for a read, or are in their handshake. */
  private final AtomicInteger backlog = new AtomicInteger();

  /** Those in their handshake, oldest first, where there is a secret to prove. Any thread. */
  private final SequencedSet<SluiceSocketChannel> strangers = new LinkedHashSet<>();

  private @Nullable Acceptor acceptor;

  SluiceServerSocketChannel(SluiceTransport transport) {
    super(null, transport);
  }

  @Override
  public ServerSocketChannelConfig config() {
    return config;
  }

  @Override
  public ChannelMetadata metadata() {
    return METADATA;
  }

  @Override
  public boolean isActive() {
    return local != null && isOpen();
  }

  @Override
  boolean usesDevice() {
    return acceptor != null;
  }

  @Override
  void onRegistered(ChannelPromise promise) {
    promise.setSuccess();
  }

  @Override
  protected void doBind(SocketAddress address) throws BindException {
    if (acceptor != null) {
      throw new AlreadyBoundException();
    }
    InetSocketAddress wanted = Addresses.inet(address);
    boolean choosesPort = wanted.getPort() == 0 && !transport.scheme.hasPort();
    for (int tries = 1; acceptor == null; tries++) {
      try {
        listen(choosesPort ? Addresses.withPort(wanted, Addresses.nextPort()) : wanted);
      } catch (VerbsException e) {
        if (!choosesPort
            || e.reason() != VerbsException.Reason.ADDRESS_IN_USE
            || tries == PORTS_TO_TRY) {
          throw (BindException) new BindException(e.getMessage()).initCause(e);
        }
      }
    }
  }

  private void listen(InetSocketAddress socket) {
    int millis = config.getConnectTimeoutMillis();
    acceptor =
        new Acceptor(
            driver().poller,
            Addresses.of(transport.scheme, socket),
            millis > 0 ? Duration.ofMillis(millis) : transport.limits().connectTimeout(),
            this::onRequest,
            this::onListenerFailed);
    local =
        transport.scheme.hasPort() ? Addresses.withPort(socket, acceptor.address().port()) : socket;
  }

  void onListenerFailed(TransportException why) {
    pipeline().fireExceptionCaught(new SocketException(why.getMessage(), why));
    unsafe().close(voidPromise());
  }

  private void onRequest(ConnectRequest request) {
    if (backlog.get() >= Math.max(1, config.getBacklog()) && !evictStranger()) {
      request.refuse(
          new TransportException(Fault.LIMIT_REACHED, "its backlog is full. Try later."));
      return;
    }
    request.detach();
    unread.add(new SluiceSocketChannel(this, request));
    backlog.incrementAndGet();
    announce();
  }

  private boolean evictStranger() {
    SluiceSocketChannel oldest;
    synchronized (strangers) {
      if (strangers.isEmpty()) {
        return false;
      }
      oldest = strangers.removeFirst();
    }
    oldest.eventLoop().execute(oldest::makeWay);
    return true;
  }

  /** Any thread. */
  void onHandshakeBegun(SluiceSocketChannel child) {
    if (transport.secret != null) {
      synchronized (strangers) {
        strangers.add(child);
      }
    }
  }

  /** Any thread. */
  void leaveBacklog(SluiceSocketChannel child) {
    synchronized (strangers) {
      strangers.remove(child);
    }
    backlog.decrementAndGet();
  }

  @Override
  protected void doBeginRead() {
    readPending = true;
    if (!unread.isEmpty()) {
      driver().poller.execute(this::announce);
    }
  }

  private void announce() {
    if (readPending && isRegistered() && !unread.isEmpty()) {
      readPending = false;
      pipeline().fireChannelRead(unread.remove());
      pipeline().fireChannelReadComplete();
    }
  }

  @Override
  void onClose() {
    if (acceptor != null) {
      acceptor.close();
    }
    while (!unread.isEmpty()) {
      unread.remove().unsafe().closeForcibly();
    }
  }

  @Override
  protected Object filterOutboundMessage(Object message) {
    throw onlyListens();
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer out) {
    throw onlyListens();
  }

  private static UnsupportedOperationException onlyListens() {
    return new UnsupportedOperationException("A server channel only listens.");
  }

  @Override
  protected AbstractUnsafe newUnsafe() {
    return new AbstractUnsafe() {
      @Override
      public void connect(SocketAddress to, SocketAddress from, ChannelPromise promise) {
        safeSetFailure(promise, onlyListens());
      }
    };
  }
}
