package io.sluice.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.stream.MessageCursor;
import io.sluice.transport.stream.Sink;
import io.sluice.transport.stream.Stream;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * A channel's input. Bytes that the pipeline wants go straight from the slot into its buffer; the
 * rest wait here. Demand counts bytes and follows what the pipeline took, so {@code SO_RCVBUF}
 * bounds the wait. One read spans all that arrives in a turn, and the signal ends it.
 */
@SuppressWarnings("deprecation") // Netty's own API hands out the deprecated kind of handle.
final class Reader extends Signal implements Sink {
  private final SluiceSocketChannel channel;
  private final Poller poller;
  private final Stream stream;
  private final SlotView slots = new SlotView();
  private final ByteBuf backlog = Unpooled.buffer(0);

  private RecvByteBufAllocator.@Nullable Handle read;
  private @Nullable ByteBuf filling;
  private long awaited;
  private boolean discarding;
  private boolean ended;
  private boolean endAnnounced;
  private @Nullable TransportException failure;

  Reader(SluiceSocketChannel channel, Poller poller, Stream stream) {
    this.channel = channel;
    this.poller = poller;
    this.stream = stream;
    stream.setSink(this);
    requestMore();
  }

  @Override
  public void onMessages(MessageCursor message) {
    awaited -= message.length();
    if (awaited < 0) {
      throw TransportException.violation("sent more bytes than were requested");
    }
    poller.raise(this);
    ByteBuf bytes = slots.of(message.memory(), message.offset(), message.length());
    if (!backlog.isReadable()) {
      feed(bytes);
    }
    if (bytes.isReadable() && !discarding) {
      backlog.discardSomeReadBytes().writeBytes(bytes);
    }
  }

  @Override
  public void onInputEnded(@Nullable TransportException why) {
    ended = true;
    failure = why;
    poller.raise(this);
  }

  @Override
  public void onThrown(Throwable thrown) {
    discard();
    channel.fail(thrown);
  }

  /** Looks again, now that the channel is active or the pipeline has asked for a read. */
  void resume() {
    if (hasUnread() || (ended && !endAnnounced)) {
      poller.raise(this);
    }
  }

  boolean hasUnread() {
    return !discarding && (filling != null || backlog.isReadable());
  }

  /** Drops what has arrived and all that follows. */
  void discard() {
    discarding = true;
    poller.raise(this);
  }

  @Override
  protected void onSignal() {
    if (backlog.isReadable()) {
      feed(backlog);
      if (discarding) {
        backlog.clear();
      }
    }
    if (read != null) {
      deliver(read);
      endRead(read);
    }
    if (!ended) {
      requestMore();
    } else if (!endAnnounced && !backlog.isReadable() && isListening()) {
      announceEnd();
    }
  }

  private boolean isListening() {
    return channel.isActive() && channel.isRegistered();
  }

  private void feed(ByteBuf bytes) {
    while (bytes.isReadable()
        && !discarding
        && (read != null || (channel.readPending && isListening()))) {
      if (read == null) {
        read = channel.unsafe().recvBufAllocHandle();
        read.reset(channel.config());
      }
      RecvByteBufAllocator.Handle current = read;
      try {
        if (fill(current, bytes)) {
          deliver(current);
          if (!current.continueReading()) {
            endRead(current);
          }
        }
      } catch (RuntimeException | OutOfMemoryError allocatorFailed) {
        discard();
        channel.fail(allocatorFailed);
      }
    }
  }

  /** Returns whether the buffer is full. */
  private boolean fill(RecvByteBufAllocator.Handle current, ByteBuf bytes) {
    if (filling == null) {
      filling = current.allocate(channel.alloc());
      current.attemptedBytesRead(filling.writableBytes());
    }
    filling.writeBytes(bytes, Math.min(bytes.readableBytes(), filling.writableBytes()));
    return !filling.isWritable();
  }

  private void deliver(RecvByteBufAllocator.Handle current) {
    ByteBuf full = filling;
    filling = null;
    if (full == null) {
      return;
    }
    if (discarding) {
      full.release();
      return;
    }
    current.lastBytesRead(full.readableBytes());
    current.incMessagesRead(1);
    channel.readPending = false;
    channel.pipeline().fireChannelRead(full);
  }

  private void endRead(RecvByteBufAllocator.Handle current) {
    read = null;
    current.readComplete();
    channel.pipeline().fireChannelReadComplete();
  }

  /** Waits for a quarter of the window to be free, so that demand is rarely a frame. */
  private void requestMore() {
    int window = channel.config().getReceiveBufferSize();
    long free = window - awaited - backlog.readableBytes();
    if (free > window >> 2) {
      awaited += free;
      stream.request(free);
    }
  }

  private void announceEnd() {
    endAnnounced = true;
    if (failure != null) {
      channel.fail(new SocketException(failure.getMessage(), failure));
    } else if (channel.config().isAllowHalfClosure()) {
      channel.onInputShutdown();
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
    } else {
      channel.unsafe().close(channel.voidPromise());
    }
  }
}
