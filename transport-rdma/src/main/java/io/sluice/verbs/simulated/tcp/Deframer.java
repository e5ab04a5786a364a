package io.sluice.verbs.simulated.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.unix.FileDescriptor;
import io.sluice.verbs.simulated.wire.Circuit;
import io.sluice.verbs.simulated.wire.PacketBuffer;
import io.sluice.verbs.simulated.wire.Terminal;
import io.sluice.verbs.simulated.wire.Violation;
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

  /** Reads all of {@code input}, by way of {@code scratch}. Throws {@link Violation}. */
  public void read(ByteBuf input, Scratch scratch, Terminal terminal) {
    while (!stopped && !isGreeted() && input.isReadable()) {
      if (input.readByte() != MAGIC[magicSeen]) {
        throw new Violation(
            "a greeting that is not Sluice's, or that is TLS where none is expected");
      }
      magicSeen++;
    }
    while (!stopped && input.isReadable()) {
      int end = Math.min(Scratch.BYTES, restBytes + input.readableBytes());
      input.readBytes(scratch.view.clear().put(rest, 0, restBytes).limit(end));
      handOver(scratch, end, terminal);
    }
  }

  /** Reads what a greeted peer's socket holds, and returns the bytes, or -1 at its end. */
  int read(FileDescriptor socket, Scratch scratch, Terminal terminal) throws IOException {
    int bytes = socket.read(scratch.view.clear(), restBytes, Scratch.BYTES);
    if (bytes > 0) {
      scratch.view.put(0, rest, 0, restBytes);
      handOver(scratch, restBytes + bytes, terminal);
    }
    return bytes;
  }

  private void handOver(Scratch scratch, int end, Terminal terminal) {
    PacketBuffer buffer = scratch.buffer;
    int at = 0;
    while (!stopped && end - at >= PREFIX_BYTES) {
      int length = buffer.getInt(at);
      if (length < 0 || length > Circuit.MAX_PACKET_BYTES) {
        throw new Violation("a packet of " + Integer.toUnsignedString(length) + " bytes");
      }
      if (length > end - at - PREFIX_BYTES) {
        break;
      }
      terminal.onPacket(buffer, at + PREFIX_BYTES, length);
      at += PREFIX_BYTES + length;
    }
    keep(scratch, at, stopped ? 0 : end - at);
  }

  private void keep(Scratch scratch, int at, int bytes) {
    if (bytes > rest.length) {
      rest = new byte[PREFIX_BYTES + Circuit.MAX_PACKET_BYTES];
    }
    scratch.view.get(at, rest, 0, bytes);
    restBytes = bytes;
  }
}
