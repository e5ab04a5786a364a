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
final class Writer
    implements Encoder<ByteBuf>, ChannelOutboundBuffer.MessageProcessor, WritableByteChannel {
  /** What to ask of the next slot when this one is full. The smallest slot holds it. */
  private static final int FRESH_SLOT_BYTES = 128;

  private final Stream stream;
  private final Runnable onGathered;
  private final SlotView slots = new SlotView();

  // The peer's demand counts bytes, but the stream takes only one off it for each message.
  private long uncounted;

  /** The last bytes, which the peer has asked for and no credit has yet allowed. */
  private @Nullable ByteBuf tail;

  private boolean finishing;

  private boolean writing;
  private long gathered;
  private boolean blocked;

  /** The bytes of the current buffer that have been taken. Its own indexes are left alone. */
  private int taken;

  /** {@code onGathered} runs between copying a flush's buffers and completing their futures. */
  Writer(Stream stream, Runnable onGathered) {
    this.stream = stream;
    this.onGathered = onGathered;
  }

  /** Sends as much as it can. If something is left, the stream gets a turn once more can go. */
  void write(ChannelOutboundBuffer out) throws Exception {
    // A listener that closes the channel comes back here, and would send some buffers twice.
    if (writing) {
      return;
    }
    writing = true;
    try {
      boolean more = true;
      while (more && !out.isEmpty() && stream.isWritable()) {
        more = out.current() instanceof FileRegion file ? writeSome(file, out) : writeBuffers(out);
      }
    } finally {
      writing = false;
    }
  }

  private boolean writeBuffers(ChannelOutboundBuffer out) throws Exception {
    gathered = 0;
    blocked = false;
    out.forEachFlushedMessage(this);
    onGathered.run();
    // One buffer at a time, since a listener may close the channel and so empty the queue.
    while (out.current() instanceof ByteBuf bytes && (gathered > 0 || !bytes.isReadable())) {
      long length = Math.min(gathered, bytes.readableBytes());
      gathered -= length;
      out.removeBytes(length);
    }
    return !blocked;
  }

  @Override
  public boolean processMessage(Object message) {
    if (!(message instanceof ByteBuf bytes)) {
      return false;
    }
    gathered += take(bytes);
    blocked = taken < bytes.readableBytes();
    return !blocked;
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
    int sent = take(Unpooled.wrappedBuffer(source));
    source.position(source.position() + sent);
    return sent;
  }

  private long demand() {
    return stream.peerDemand() - uncounted;
  }

  /** Takes as many of the readable bytes as it can, and says how many. */
  private int take(ByteBuf bytes) {
    if (tail == null) {
      return send(bytes);
    }
    taken = (int) Math.min(bytes.readableBytes(), demand() - tail.readableBytes());
    tail.writeBytes(bytes, bytes.readerIndex(), taken);
    return taken;
  }

  private int send(ByteBuf bytes) {
    taken = 0;
    while (taken < bytes.readableBytes()) {
      if (demand() == 0) {
        stream.awaitDemand();
        break;
      }
      int sent = stream.write(bytes, this);
      if (sent == Stream.WAIT) {
        stream.schedule();
        break;
      }
      uncounted += sent - 1;
      taken += sent;
    }
    return taken;
  }

  @Override
  public int encode(ByteBuf bytes, MemorySegment target, long offset, int room) {
    int length = (int) Math.min(bytes.readableBytes() - taken, demand());
    if (room == 0) {
      return Math.min(length, FRESH_SLOT_BYTES);
    }
    length = Math.min(length, room);
    bytes.getBytes(
        bytes.readerIndex() + taken, slots.of(target, offset, length), (int) offset, length);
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
    if (tail == null || !tail.skipBytes(send(tail)).isReadable()) {
      stream.complete();
    }
  }

  @Override
  public boolean isOpen() {
    return stream.isWritable();
  }

  /** A file region does not own the connection. */
  @Override
  public void close() {}
}
