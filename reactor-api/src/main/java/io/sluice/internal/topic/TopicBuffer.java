package io.sluice.internal.topic;

import io.sluice.Codec;
import io.sluice.internal.Failures;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.transport.TransportException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import reactor.util.context.Context;

/** A topic's last messages, encoded. One thread at a time appends, and any thread reads. */
final class TopicBuffer<T> {
  private static final int FIRST_SCRATCH_BYTES = 1024;

  final int capacity;
  private final Codec<T> codec;
  private final AtomicReferenceArray<Encoded<T>> messages;
  // Native, like the slots, so that the JIT sees one kind of segment in a codec.
  private MemorySegment scratch = Arena.ofAuto().allocate(FIRST_SCRATCH_BYTES);
  private volatile long published;

  TopicBuffer(Codec<T> codec, int capacity) {
    this.codec = codec;
    this.capacity = capacity;
    messages = new AtomicReferenceArray<>(capacity);
  }

  /** The number of messages so far, which is the next one's sequence number. */
  long published() {
    return published;
  }

  void append(T message) {
    long sequence = published;
    messages.setRelease(index(sequence), new Encoded<>(sequence, encode(message), codec, 0));
    published = sequence + 1;
  }

  private byte[] encode(T message) {
    try {
      int length = codec.encode(message, scratch, 0, (int) scratch.byteSize());
      while (length > scratch.byteSize()) {
        scratch = Arena.ofAuto().allocate(Math.min(2L * length, Integer.MAX_VALUE));
        length = codec.encode(message, scratch, 0, (int) scratch.byteSize());
      }
      return Codec.bytes().decode(scratch, 0, length);
    } catch (Throwable thrown) {
      new CodecEncoder<>(codec).discard(message, Context.empty());
      throw Failures.from(TransportException.codecFailed("encode", thrown));
    }
  }

  /**
   * The oldest message kept whose number is {@code from} or later. One must have been published.
   */
  Encoded<T> oldest(long from) {
    long wanted = Math.max(from, published - capacity);
    Encoded<T> message = messages.get(index(wanted));
    while (message.sequence() != wanted) {
      wanted = message.sequence() - capacity + 1;
      message = messages.get(index(wanted));
    }
    return message;
  }

  private int index(long sequence) {
    return (int) (sequence % capacity);
  }
}
