package io.sluice.simulation.campaign;

import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A message. Its codec accounts for each outgoing one. */
final class Payload {
  /** The largest that a run sends in earnest. */
  static final int MAX_BYTES = 1500;

  static final Codec<Payload> CODEC =
      new Codec<Payload>() {
        @Override
        public int encode(Payload message, MemorySegment target, long offset, int room) {
          if (message.bytes == null) {
            throw new IllegalArgumentException("This message is meant not to encode.");
          }
          int length = (int) message.bytes.byteSize();
          if (length <= room) {
            MemorySegment.copy(message.bytes, 0, target, offset, length);
            message.onSettled.run();
          }
          return length;
        }

        @Override
        public Payload decode(MemorySegment source, long offset, int length) {
          byte[] copy = source.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
          return new Payload(MemorySegment.ofArray(copy), () -> {});
        }

        @Override
        public void discard(Payload message) {
          message.onSettled.run();
        }
      }.named("a payload, whose name takes up room in small slots");

  final MemorySegment bytes;
  private final Runnable onSettled;

  Payload(MemorySegment bytes, Runnable onSettled) {
    this.bytes = bytes;
    this.onSettled = onSettled;
  }
}
