package io.sluice.internal.topic;

import io.sluice.Codec;
import java.lang.foreign.MemorySegment;

/** A published message. Subscribers that missed nothing before it all share one of these. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Encoded<T>(Origin<T> origin, long sequence, byte[] bytes, long missed)
    implements Numbered<T> {

  /** What all the messages of one topic have in common. */
  record Origin<T>(long epoch, Codec<T> codec) {}

  Encoded<T> afterMissing(long count) {
    return count == 0 ? this : new Encoded<>(origin, sequence, bytes, count);
  }

  @Override
  public long epoch() {
    return origin.epoch();
  }

  @Override
  public T message() {
    return origin.codec().decode(MemorySegment.ofArray(bytes).asReadOnly(), 0, bytes.length);
  }
}
