package io.sluice.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.sluice.transport.stream.Encoder;
import io.sluice.transport.stream.Stream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A channel's output. It copies flushed writes into send slots while there are credits and demand.
 * What is left stays in Netty's outbound buffer, whose water marks decide writability.
 */
final class Writer implements Encoder<ByteBuf>, WritableByteChannel {
  /** What to ask of the next slot when this one is full. The smallest slot holds it. */
  private static final int FRESH_SLOT_BYTES = 128;

  private final Stream stream;
  private final SlotView slots = new SlotView();

  // The peer's demand counts bytes, but the stream takes only one off it for each message.
  private long uncounted;

  /** The last bytes, which the peer has asked for and no credit has yet allowed. */
  private @Nullable ByteBuf tail;

  private boolean finishing;

  Writer(Stream stream) {
    this.stream = stream;
  }

  /** Sends as much as it can. If something is left, the stream gets a turn once more can go. */
  void write(ChannelOutboundBuffer out) throws IOException {
    // Listeners run within the loop, and may close the channel.
    for (Object next = out.current(); next != null && stream.isWritable(); next = out.current()) {
      if (next instanceof ByteBuf bytes) {
        int sent = bytes.isReadable() ? take(bytes) : 0;
        if (sent == 0 && bytes.isReadable()) {
          return;
        }
        out.removeBytes(sent);
      } else if (!writeSome((FileRegion) next, out)) {
        return;
      }
    }
  }

  private boolean writeSome(FileRegion file, ChannelOutboundBuffer out) throws IOException {
    if (file.transferred() >= file.count()) {
      return out.remove();
    }
    long sent = file.transferTo(this, file.transferred());
    if (sent > 0) {
      out.progress(sent);
    } else if (demand() > 0) {
      stream.schedule();
    }
    return sent > 0;
  }

  /** For a {@link FileRegion}. */
  @Override
  public int write(ByteBuffer source) {
    int sent = source.hasRemaining() ? take(Unpooled.wrappedBuffer(source)) : 0;
    source.position(source.position() + sent);
    return sent;
  }

  private long demand() {
    return stream.peerDemand() - uncounted;
  }

  /** Takes some of the readable bytes, leaving the buffer's indexes alone, and says how many. */
  private int take(ByteBuf bytes) {
    if (tail == null) {
      return send(bytes);
    }
    int length = (int) Math.min(bytes.readableBytes(), demand() - tail.readableBytes());
    tail.writeBytes(bytes, bytes.readerIndex(), length);
    return length;
  }

  private int send(ByteBuf bytes) {
    if (demand() == 0) {
      stream.awaitDemand();
      return 0;
    }
    int sent = stream.write(bytes, this);
    if (sent < 0) {
      stream.schedule();
      return 0;
    }
    uncounted += sent - 1;
    return sent;
  }

  @Override
  public int encode(ByteBuf bytes, MemorySegment target, long offset, int room) {
    int length = (int) Math.min(bytes.readableBytes(), demand());
    if (room == 0) {
      return Math.min(length, FRESH_SLOT_BYTES);
    }
    length = Math.min(length, room);
    bytes.getBytes(bytes.readerIndex(), slots.of(target, offset, length));
    return length;
  }

  /**
   * From now on, takes whatever the peer has asked for, even without a credit. So a close loses
   * only what a socket's would: the writes that the peer has no room for.
   */
  void prepareToFinish() {
    if (tail == null) {
      tail = Unpooled.buffer(0);
    }
  }

  /** Completes the stream after what was taken. */
  void finish() {
    finishing = true;
    resume();
  }

  /** Goes on with {@link #finish}, if that has begun. */
  void resume() {
    if (!finishing) {
      return;
    }
    while (tail != null && tail.isReadable()) {
      int sent = send(tail);
      if (sent == 0) {
        return;
      }
      tail.skipBytes(sent);
    }
    stream.complete();
  }

  @Override
  public boolean isOpen() {
    return stream.isWritable();
  }

  /** A file region does not own the connection. */
  @Override
  public void close() {}
}
