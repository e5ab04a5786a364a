package io.sluice.rsocket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.rsocket.DuplexConnection;
import io.rsocket.RSocketErrorException;
import io.rsocket.exceptions.ConnectionErrorException;
import io.rsocket.frame.ErrorFrameCodec;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** RSocket's frames on a connection's own stream, one message each. */
final class FrameConnection implements DuplexConnection {
  private static final System.Logger LOG = System.getLogger("io.sluice.rsocket");

  /** How long a closing connection waits for the peer to take the frames already queued. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final Connection connection;
  private final ByteBufAllocator allocator;
  private final long maxQueuedBytes;
  private final FrameQueue queue = new FrameQueue();
  private final Sinks.Empty<Void> closed = Sinks.empty();
  private final AtomicBoolean closing = new AtomicBoolean();

  private FrameConnection(Connection connection, ByteBufAllocator allocator, long maxQueuedBytes) {
    this.connection = connection;
    this.allocator = allocator;
    this.maxQueuedBytes = maxQueuedBytes;
  }

  static FrameConnection open(
      Connection connection, ByteBufAllocator allocator, long maxQueuedBytes) {
    FrameConnection frames = new FrameConnection(connection, allocator, maxQueuedBytes);
    connection
        .send(frames.queue, frames.queue.codec())
        .subscribe(null, frames::onSendFailed, frames::closeNow);
    connection.onClose().subscribe(null, frames::onClosed, () -> frames.onClosed(null));
    return frames;
  }

  @Override
  public void sendFrame(int streamId, ByteBuf frame) {
    if (queue.bytes() > maxQueuedBytes) {
      frame.release();
      overflow();
    } else {
      queue.add(frame, streamId == 0);
    }
  }

  private void overflow() {
    String why =
        ("More than %d bytes of RSocket frames were waiting to be sent on %s, so the connection was"
                + " closed. Limit the requester's demand, as with limitRate, or raise maxQueuedBytes.")
            .formatted(maxQueuedBytes, connection.peerAddress());
    if (closeAfterQueue(new ConnectionErrorException(why))) {
      // At once: the source may be looping on the poller, which only its cancellation would free.
      onClosed(new SluiceException(ErrorCode.LIMIT_REACHED, why, null, 0, false));
    }
  }

  @Override
  public void sendErrorAndClose(RSocketErrorException error) {
    closeAfterQueue(error);
  }

  @Override
  public void dispose() {
    closeAfterQueue(null);
  }

  /** Returns false if the connection was closing already. */
  private boolean closeAfterQueue(@Nullable RSocketErrorException error) {
    if (closing.getAndSet(true)) {
      return false;
    }
    queue.finish(error == null ? null : ErrorFrameCodec.encode(allocator, 0, error));
    connection.shutdown(LINGER).subscribe();
    return true;
  }

  private void onSendFailed(Throwable failure) {
    // A send that was refused at once never subscribed to the queue.
    queue.cancel();
    // A peer that stops reading is about to close, but its last frames may still be on their way.
    if (!has(failure, ErrorCode.CANCELLED) && !has(failure, ErrorCode.CLOSED)) {
      onClosed(failure);
      closeNow();
    }
  }

  private void closeNow() {
    connection.shutdown(Duration.ZERO).subscribe();
  }

  private void onClosed(@Nullable Throwable failure) {
    closing.set(true);
    if (failure == null) {
      closed.tryEmitEmpty();
    } else if (closed.tryEmitError(failure).isSuccess()
        && !has(failure, ErrorCode.CONNECTION_LOST)) {
      // RSocket fails its requests with a bare ClosedChannelException, whatever the cause.
      LOG.log(System.Logger.Level.WARNING, "The {0} failed. {1}", this, failure.getMessage());
    }
  }

  @Override
  public Flux<ByteBuf> receive() {
    return connection
        .receive(Codec.byteBuf())
        .onErrorMap(FrameConnection::forRSocket)
        .concatWith(Mono.error(ClosedChannelException::new));
  }

  private static Throwable forRSocket(Throwable failure) {
    if (has(failure, ErrorCode.CLOSED) || has(failure, ErrorCode.CONNECTION_LOST)) {
      return new ClosedChannelException().initCause(failure);
    }
    return has(failure, ErrorCode.INVALID_USE)
        ? new IllegalStateException(failure.getMessage(), failure)
        : failure;
  }

  private static boolean has(Throwable failure, ErrorCode code) {
    return failure instanceof SluiceException known && known.code() == code;
  }

  @Override
  public Mono<Void> onClose() {
    return Mono.create(
        subscriber ->
            subscriber.onCancel(
                closed
                    .asMono()
                    .subscribe(
                        null,
                        failure -> contain(() -> subscriber.error(failure)),
                        () -> contain(subscriber::success))));
  }

  /** A sink stops at a subscriber that throws a fatal error, and would never tell the rest. */
  private static void contain(Runnable signal) {
    try {
      signal.run();
    } catch (Throwable thrown) {
      LOG.log(System.Logger.Level.ERROR, "A subscriber to onClose failed.", thrown);
    }
  }

  @Override
  public boolean isDisposed() {
    return closing.get();
  }

  @Override
  public ByteBufAllocator alloc() {
    return allocator;
  }

  @Override
  public SocketAddress remoteAddress() {
    return new PeerAddress(connection.peerAddress());
  }

  @Override
  public String toString() {
    return "RSocket " + connection;
  }
}
