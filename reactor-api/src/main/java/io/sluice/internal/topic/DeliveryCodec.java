package io.sluice.internal.topic;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.Topic;
import io.sluice.buffer.LittleEndian;
import io.sluice.internal.flow.CodecEncoder;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** A delivery on the wire: the count of messages missed (8 bytes), then the message. */
public record DeliveryCodec<T>(Codec<T> messages)
    implements Codec<Topic.Delivery<T>>, CodecEncoder.Envelope {
  private record Received<T>(T message, long missed) implements Topic.Delivery<T> {}

  @Override
  public int encode(Topic.Delivery<T> delivery, MemorySegment target, long offset, int room) {
    long at = offset + Math.min(room, Long.BYTES);
    int left = Math.max(0, room - Long.BYTES);
    int length =
        Long.BYTES
            + (delivery instanceof Encoded<T> encoded
                ? Codec.bytes().encode(encoded.bytes(), target, at, left)
                : messages.encode(delivery.message(), target, at, left));
    if (length <= room) {
      target.set(LittleEndian.LONG, offset, delivery.missed());
    }
    return length;
  }

  @Override
  public int envelopeBytes() {
    return Long.BYTES;
  }

  @Override
  public Topic.Delivery<T> decode(MemorySegment source, long offset, int length) {
    if (length < Long.BYTES) {
      throw new IllegalArgumentException("a topic's delivery takes 8 bytes or more, not " + length);
    }
    T message = messages.decode(source, offset + Long.BYTES, length - Long.BYTES);
    return new Received<>(
        requireNonNull(message, "decode returned null"), source.get(LittleEndian.LONG, offset));
  }

  @Override
  public void discard(Topic.Delivery<T> delivery) {
    if (!(delivery instanceof Encoded)) {
      messages.discard(delivery.message());
    }
  }

  @Override
  public Optional<String> typeName() {
    return messages.typeName().map(name -> "topic of " + name);
  }
}
