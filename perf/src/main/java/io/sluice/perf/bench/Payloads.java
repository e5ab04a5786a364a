package io.sluice.perf.bench;

import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A codec that copies every byte in and out, yet allocates nothing: a payload goes back to a pool
 * once written. One reused object would not do, since a message may wait for a credit. For one
 * poller.
 */
public final class Payloads implements Codec<Payload> {
  private static final ValueLayout.OfLong SEQUENCE =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  // Holds one size at a time, and never more than were once out together, which demand bounds.
  private @Nullable Payload free;

  /** A payload to send, or to {@link #discard}. */
  public Payload take(int size, long sequence) {
    Payload payload = free;
    if (payload == null || payload.bytes.length != size) {
      payload = new Payload(size);
    }
    free = payload.nextFree;
    payload.sequence = sequence;
    return payload;
  }

  @Override
  public void discard(Payload payload) {
    payload.nextFree = free;
    free = payload;
  }

  @Override
  public int encode(Payload payload, MemorySegment target, long offset, int room) {
    int size = payload.bytes.length;
    if (size <= room) {
      MemorySegment.copy(payload.bytes, 0, target, ValueLayout.JAVA_BYTE, offset, size);
      if (size >= Long.BYTES) {
        target.set(SEQUENCE, offset, payload.sequence);
      } else if (size > 0) {
        target.set(ValueLayout.JAVA_BYTE, offset, (byte) payload.sequence);
      }
      discard(payload);
    }
    return size;
  }

  @Override
  public Payload decode(MemorySegment source, long offset, int length) {
    Payload payload = take(length, length >= Long.BYTES ? source.get(SEQUENCE, offset) : 0);
    MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, payload.bytes, 0, length);
    if (length > 0 && length < Long.BYTES) {
      payload.sequence = payload.bytes[0];
    }
    return payload;
  }
}
