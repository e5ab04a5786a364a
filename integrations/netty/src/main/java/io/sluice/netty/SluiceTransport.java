package io.sluice.netty;

import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.sluice.fabrics.Fabrics;
import io.sluice.transport.Limits;
import io.sluice.transport.session.Secret;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.Scheme;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A Netty transport on one kind of Sluice device. Immutable.
 *
 * {@snippet :
 * SluiceTransport shm = SluiceTransport.of("shm");
 * EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, shm.ioHandlerFactory());
 * new ServerBootstrap().group(group).channelFactory(shm.serverChannelFactory());
 * new Bootstrap().group(group).channelFactory(shm.channelFactory());
 * }
 *
 * <p>Channels take an {@link java.net.InetSocketAddress}. On {@code shm} and {@code sim} its host
 * and port form the name, and the wildcard and loopback addresses all mean {@code localhost}.
 */
public final class SluiceTransport {
  private static final Duration DEFAULT_SPIN = Duration.ofNanos(50_000);
  private static final Duration DAY = Duration.ofDays(1);

  final Scheme scheme;
  final @Nullable Secret secret;
  private final Duration spin;
  private final int slotBytes;
  private final int depth;
  private final Duration peerTimeout;

  private SluiceTransport(
      Scheme scheme,
      @Nullable Secret secret,
      Duration spin,
      int slotBytes,
      int depth,
      Duration peerTimeout) {
    this.scheme = scheme;
    this.secret = secret;
    this.spin = spin;
    this.slotBytes = slotBytes;
    this.depth = depth;
    this.peerTimeout = peerTimeout;
  }

  /**
   * The transport on {@code rdma}, {@code shm}, {@code tcp} or {@code sim}. Case, surrounding space
   * and a trailing {@code ://} are ignored. A missing device fails the first bind or connect.
   *
   * @throws IllegalArgumentException for any other scheme
   */
  public static SluiceTransport of(String scheme) {
    String name = scheme.strip().replaceFirst(":(//)?$", "");
    Scheme known =
        Arrays.stream(Scheme.values())
            .filter(each -> each.name().equalsIgnoreCase(name))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Unknown scheme \"%s\": write rdma, shm, tcp or sim, and give the host and port to bind or connect."
                            .formatted(scheme)));
    Limits usual = Limits.DEFAULT;
    return new SluiceTransport(
        known, null, DEFAULT_SPIN, usual.slotBytes(), usual.depth(), usual.peerTimeout());
  }

  /**
   * Sets how long an idle event loop polls before it sleeps: 50 µs by default. A long time gives
   * the lowest latency, for a whole core per loop.
   */
  public SluiceTransport withSpin(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("The spin is " + time + ", but must be zero or more.");
    }
    return new SluiceTransport(scheme, secret, time, slotBytes, depth, peerTimeout);
  }

  /**
   * Sets the slots that may be on their way in each direction (2 to 512) and their size (256 B to 1
   * MiB). The smaller of both ends' values is used.
   */
  public SluiceTransport withSlots(int count, int bytes) {
    requireWithin("The number of slots", count, Limits.MIN_DEPTH, Limits.MAX_DEPTH);
    requireWithin("A slot's size", bytes, Limits.MIN_SLOT_BYTES, Limits.MAX_SLOT_BYTES);
    return new SluiceTransport(scheme, secret, spin, bytes, count, peerTimeout);
  }

  /**
   * Sets the silence after which a peer counts as dead, from 100 ms to a day: 15 s by default. A
   * peer whose event loop is blocked is silent.
   */
  public SluiceTransport withPeerTimeout(Duration timeout) {
    requireWithin(
        "The peer time-out in ms",
        TimeUnit.MILLISECONDS.convert(timeout),
        Limits.MIN_PEER_TIMEOUT.toMillis(),
        DAY.toMillis());
    return new SluiceTransport(scheme, secret, spin, slotBytes, depth, timeout);
  }

  /**
   * Sets a secret of 16 to 1,024 bytes that both ends must prove before a channel becomes active.
   * It encrypts nothing.
   */
  public SluiceTransport withSecret(byte[] bytes) {
    requireWithin("The secret's length", bytes.length, 16, 1024);
    return new SluiceTransport(scheme, new Secret(bytes), spin, slotBytes, depth, peerTimeout);
  }

  private static void requireWithin(String what, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s is %d, but must be from %d to %d.".formatted(what, value, min, max));
    }
  }

  /** Makes the handlers of an event loop group that takes the channels of this scheme. */
  public IoHandlerFactory ioHandlerFactory() {
    return executor ->
        new SluiceIoHandler(executor, scheme, this::openFabric, TimeUnit.NANOSECONDS.convert(spin));
  }

  private Fabric openFabric() {
    return scheme == Scheme.RDMA
        ? Fabrics.openRdma(RdmaOptions.NONE.withPeerTimeout(peerTimeout))
        : Fabrics.open(scheme);
  }

  /** Makes channels that connect. */
  public ChannelFactory<SocketChannel> channelFactory() {
    return () -> new SluiceSocketChannel(this);
  }

  /** Makes channels that listen. What they accept has this transport's settings. */
  public ChannelFactory<ServerSocketChannel> serverChannelFactory() {
    return () -> new SluiceServerSocketChannel(this);
  }

  /** One stream of messages that each fit a slot. The pipe times its own handshake. */
  Limits limits() {
    return new Limits(slotBytes, depth, slotBytes, 1, 1, peerTimeout, DAY, peerTimeout);
  }

  @Override
  public String toString() {
    return "SluiceTransport(" + scheme + ")";
  }
}
