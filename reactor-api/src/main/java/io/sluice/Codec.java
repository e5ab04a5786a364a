package io.sluice;

import io.netty.buffer.ByteBuf;
import io.sluice.internal.codec.BuiltInCodecs;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/**
 * Turns messages into bytes, straight into and out of the memory that carries them. Called on
 * pollers. The memory is lent for the call alone, and only the given range may be touched. On
 * {@code shm} the peer shares it, so a codec that does not trust the peer reads each length or
 * index once.
 *
 * <p>{@link #decode} may return one reused object, to make no garbage. That rules out whatever
 * holds a message beyond {@code onNext}: {@code publishOn}, {@code buffer}, {@code collectList},
 * {@code flatMap}, {@code block}, and passing it to {@code send} or returning it as a reply.
 */
public interface Codec<T> {
  /**
   * Returns the length of the encoded message. If that is at most {@code room}, writes it at {@code
   * offset}; otherwise leaves the message as it is, and is called again with enough room.
   */
  int encode(T message, MemorySegment target, long offset, int room);

  /**
   * Reads the message in {@code length} bytes at {@code offset}. Throwing fails that stream alone.
   */
  T decode(MemorySegment source, long offset, int length);

  /** Frees an outgoing message that {@link #encode} will never write. */
  default void discard(T message) {}

  /** Byte arrays, decoded as copies. */
  static Codec<byte[]> bytes() {
    return BuiltInCodecs.BYTES;
  }

  /** Text as UTF-8. */
  static Codec<String> utf8() {
    return BuiltInCodecs.UTF8;
  }

  /** Four bytes, little-endian. */
  static Codec<Integer> int32() {
    return BuiltInCodecs.INT32;
  }

  /** Eight bytes, little-endian. */
  static Codec<Long> int64() {
    return BuiltInCodecs.INT64;
  }

  /** An IEEE 754 double, little-endian. */
  static Codec<Double> float64() {
    return BuiltInCodecs.FLOAT64;
  }

  /**
   * Netty buffers. An incoming one needs no release. An outgoing one is released once, sent or not,
   * from the moment that its source emits it. For those that a source or an operator still holds at
   * a cancel, add {@code doOnDiscard(ByteBuf.class, ByteBuf::release)} after the send.
   */
  static Codec<ByteBuf> byteBuf() {
    return BuiltInCodecs.BYTE_BUF;
  }

  /**
   * A codec for another type, by converting to and from this one's. {@code beforeEncode} may run
   * more than once for a message, and this codec owns each result: give it a new or retained {@code
   * ByteBuf}.
   */
  default <U> Codec<U> map(
      Function<? super T, ? extends U> afterDecode, Function<? super U, ? extends T> beforeEncode) {
    return BuiltInCodecs.mapped(this, afterDecode, beforeEncode);
  }
}
