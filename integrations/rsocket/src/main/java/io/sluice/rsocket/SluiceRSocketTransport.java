package io.sluice.rsocket;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBufAllocator;
import io.rsocket.DuplexConnection;
import io.rsocket.frame.FrameLengthCodec;
import io.rsocket.transport.ClientTransport;
import io.rsocket.transport.ServerTransport;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.verbs.Address;
import reactor.core.publisher.Mono;

/**
 * Carries RSocket over a Sluice address, for clients and servers alike. Immutable.
 *
 * {@snippet :
 * SluiceRSocketTransport transport = SluiceRSocketTransport.create(node, "shm://orders");
 * CloseableServer server = RSocketServer.create(acceptor).bindNow(transport);
 * RSocket client = RSocketConnector.connectWith(transport).block();
 * }
 *
 * <p>RSocket's handlers and subscribers run on the node's pollers, which must never block.
 */
public final class SluiceRSocketTransport
    implements ClientTransport, ServerTransport<CloseableServer> {
  private static final int MIN_FRAME_BYTES = 64;
  private static final int MAX_FRAME_BYTES = FrameLengthCodec.FRAME_LENGTH_MASK;
  private static final long DEFAULT_QUEUED_BYTES = 64 << 20;

  private final Node node;
  private final String address;
  private final int maxFrameLength;
  private final long maxQueuedBytes;
  private final ByteBufAllocator allocator;

  private SluiceRSocketTransport(
      Node node,
      String address,
      int maxFrameLength,
      long maxQueuedBytes,
      ByteBufAllocator allocator) {
    this.node = node;
    this.address = address;
    this.maxFrameLength = maxFrameLength;
    this.maxQueuedBytes = maxQueuedBytes;
    this.allocator = allocator;
  }

  /**
   * A transport that connects to, or listens at, {@code address}. The node stays the caller's to
   * close.
   *
   * @throws IllegalArgumentException if the address is malformed
   */
  public static SluiceRSocketTransport create(Node node, String address) {
    return new SluiceRSocketTransport(
        requireNonNull(node, "node"),
        Address.parse(address).toString(),
        MAX_FRAME_BYTES,
        DEFAULT_QUEUED_BYTES,
        ByteBufAllocator.DEFAULT);
  }

  /**
   * Limits the frames that wait to be sent on one connection; 64 MiB by default. RSocket cannot be
   * asked to slow down, so a frame that finds more than this waiting fails the connection.
   */
  public SluiceRSocketTransport withMaxQueuedBytes(long bytes) {
    if (bytes < 1) {
      throw new IllegalArgumentException("maxQueuedBytes is " + bytes + ", but must be positive.");
    }
    return new SluiceRSocketTransport(node, address, maxFrameLength, bytes, allocator);
  }

  /**
   * Limits one frame; by default to RSocket's largest, 16 MiB less a byte. If either node's {@code
   * maxMessageBytes} is smaller, give it here: a larger payload then fails its own request, rather
   * than the connection.
   */
  public SluiceRSocketTransport withMaxFrameLength(int bytes) {
    if (bytes < MIN_FRAME_BYTES || bytes > MAX_FRAME_BYTES) {
      throw new IllegalArgumentException(
          "maxFrameLength is %d, but must be from %d to %d."
              .formatted(bytes, MIN_FRAME_BYTES, MAX_FRAME_BYTES));
    }
    return new SluiceRSocketTransport(node, address, bytes, maxQueuedBytes, allocator);
  }

  /** Sets where RSocket allocates its outgoing frames; Netty's default allocator otherwise. */
  public SluiceRSocketTransport withAllocator(ByteBufAllocator frames) {
    return new SluiceRSocketTransport(
        node, address, maxFrameLength, maxQueuedBytes, requireNonNull(frames, "allocator"));
  }

  @Override
  public int maxFrameLength() {
    return maxFrameLength;
  }

  @Override
  public Mono<DuplexConnection> connect() {
    return node.connect(address).map(this::open);
  }

  @Override
  public Mono<CloseableServer> start(ConnectionAcceptor acceptor) {
    requireNonNull(acceptor, "acceptor");
    return node.listen(address, connection -> accept(open(connection), acceptor))
        .map(CloseableServer::new);
  }

  /** The acceptor ends with the setup, whereas a Sluice connection ends with its handler. */
  private static Mono<Void> accept(DuplexConnection frames, ConnectionAcceptor acceptor) {
    return Mono.defer(() -> acceptor.apply(frames))
        .doOnError(_ -> frames.dispose())
        .onErrorComplete()
        .then(Mono.never());
  }

  private DuplexConnection open(Connection connection) {
    return FrameConnection.open(connection, allocator, maxQueuedBytes);
  }

  /** The address. */
  @Override
  public String toString() {
    return address;
  }
}
