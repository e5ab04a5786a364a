package io.sluice.perf.compare.contenders;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The work that every contender does for a message. A writer copies a whole body into the
 * transport's buffer and puts the sequence number at both ends. A reader copies it all out, and
 * checks the length and that the ends agree.
 */
final class CheckedPayload {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private final byte[] body;
  private final byte[] copy;
  private final int tail;

  CheckedPayload(int size) {
    body = new byte[size];
    copy = new byte[size];
    tail = size - Long.BYTES;
    new SplittableRandom(size).nextBytes(body);
  }

  int size() {
    return body.length;
  }

  void write(long sequence, MutableDirectBuffer to, int offset) {
    to.putBytes(offset, body);
    to.putLong(offset, sequence, ByteOrder.LITTLE_ENDIAN);
    to.putLong(offset + tail, sequence, ByteOrder.LITTLE_ENDIAN);
  }

  void write(long sequence, MemorySegment to, long offset) {
    MemorySegment.copy(body, 0, to, ValueLayout.JAVA_BYTE, offset, body.length);
    to.set(LONG, offset, sequence);
    to.set(LONG, offset + tail, sequence);
  }

  ByteBuf write(long sequence, ByteBuf to) {
    int offset = to.writerIndex();
    return to.writeBytes(body).setLongLE(offset, sequence).setLongLE(offset + tail, sequence);
  }

  /** For a transport that copies from an array, which is valid until the next call. */
  byte[] stamped(long sequence) {
    LONGS.set(body, 0, sequence);
    LONGS.set(body, tail, sequence);
    return body;
  }

  long read(DirectBuffer from, int offset, int length) {
    checkLength(length);
    from.getBytes(offset, copy);
    return sequence();
  }

  long read(MemorySegment from, long offset, int length) {
    checkLength(length);
    MemorySegment.copy(from, ValueLayout.JAVA_BYTE, offset, copy, 0, length);
    return sequence();
  }

  long read(ByteBuf from) {
    checkLength(from.readableBytes());
    from.readBytes(copy);
    return sequence();
  }

  long read(InputStream from) throws IOException {
    checkLength(from.readNBytes(copy, 0, copy.length) + from.available());
    return sequence();
  }

  private void checkLength(int length) {
    if (length != copy.length) {
      throw new IllegalStateException(
          "A message of " + copy.length + " bytes arrived with " + length + ".");
    }
  }

  private long sequence() {
    long first = (long) LONGS.get(copy, 0);
    long last = (long) LONGS.get(copy, tail);
    if (first != last) {
      throw new IllegalStateException(
          "A message began as number " + first + " and ended as number " + last + ".");
    }
    return first;
  }
}
