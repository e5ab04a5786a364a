package io.sluice.internal.topic;

import io.sluice.Codec;
import io.sluice.Topic;
import java.lang.foreign.MemorySegment;

/** A published message. Subscribers that missed nothing before it all share one of these. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Encoded<T>(long sequence, byte[] bytes, Codec<T> codec, long missed)
    implements Topic.Delivery<T> {

  Encoded<T> afterMissing(long count) {
    return count == 0 ? this : new Encoded<>(sequence, bytes, codec, count);
  }

  @Override
  public T message() {
    return codec.decode(MemorySegment.ofArray(bytes).asReadOnly(), 0, bytes.length);
  }
}
