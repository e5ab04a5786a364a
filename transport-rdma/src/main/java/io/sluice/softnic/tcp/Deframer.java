package io.sluice.softnic.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.FileDescriptor;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireViolation;
import java.io.IOException;

/**
 * Finds the packets in a stream: eight bytes of magic, then each packet after its 4-byte length.
 */
public final class Deframer {
  /** "SLUICE", then the version of the packets. */
  static final byte[] MAGIC = {'S', 'L', 'U', 'I', 'C', 'E', 0, 1};

  static final int PREFIX_BYTES = Integer.BYTES;

  /** The start of a packet whose end has not come. */
  private byte[] rest = new byte[0];

  private int restBytes;
  private int magicSeen;
  private boolean stopped;

  /** Whether the peer has shown that it is Sluice. */
  boolean isGreeted() {
    return magicSeen == MAGIC.length;
  }

  /** Hands over no more, not even from a read under way. */
  void stop() {
    stopped = true;
  }

  /** Reads all of {@code input}, by way of {@code scratch}. Throws {@link WireViolation}. */
  public void read(ByteBuf input, SocketBuffer scratch, PacketHandler handler) {
    while (!stopped && !isGreeted() && input.isReadable()) {
      if (input.readByte() != MAGIC[magicSeen]) {
        throw new WireViolation(
            "a greeting that is not Sluice's, or that is TLS where none is expected");
      }
      magicSeen++;
    }
    while (!stopped && input.isReadable()) {
      int end = Math.min(SocketBuffer.BYTES, restBytes + input.readableBytes());
      input.readBytes(scratch.view.clear().put(rest, 0, restBytes).limit(end));
      handOver(scratch, end, handler);
    }
  }

  /** Reads what a greeted peer's socket holds, and returns the bytes, or -1 at its end. */
  int read(FileDescriptor socket, SocketBuffer scratch, PacketHandler handler) throws IOException {
    int bytes = socket.read(scratch.view.clear(), restBytes, SocketBuffer.BYTES);
    if (bytes > 0) {
      scratch.view.put(0, rest, 0, restBytes);
      handOver(scratch, restBytes + bytes, handler);
    }
    return bytes;
  }

  private void handOver(SocketBuffer scratch, int end, PacketHandler handler) {
    SegmentBuffer buffer = scratch.buffer;
    int at = 0;
    while (!stopped && end - at >= PREFIX_BYTES) {
      int length = buffer.getInt(at);
      if (length < 0 || length > Circuit.MAX_PACKET_BYTES) {
        throw new WireViolation("a packet of " + Integer.toUnsignedString(length) + " bytes");
      }
      if (length > end - at - PREFIX_BYTES) {
        break;
      }
      handler.onPacket(buffer, at + PREFIX_BYTES, length);
      at += PREFIX_BYTES + length;
    }
    keep(scratch, at, stopped ? 0 : end - at);
    handler.onBurstEnd();
  }

  private void keep(SocketBuffer scratch, int at, int bytes) {
    if (bytes > rest.length) {
      rest = new byte[PREFIX_BYTES + Circuit.MAX_PACKET_BYTES];
    }
    scratch.view.get(at, rest, 0, bytes);
    restBytes = bytes;
  }
}
