package io.sluice;

import io.netty.buffer.ByteBuf;
import io.sluice.internal.codec.BuiltInCodecs;
import io.sluice.internal.codec.NamedCodec;
import io.sluice.internal.codec.RecordCodec;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns messages into bytes, straight into and out of the memory that carries them. Called on
 * pollers. The memory is lent for the call alone, and only the given range may be touched. On
 * {@code shm} the peer shares it, so a codec that does not trust the peer reads each length or
 * index once.
 *
 * <p>{@link #decode} may return one reused object, to make no garbage. That rules out whatever
 * holds a message beyond {@code onNext}: {@code publishOn}, {@code buffer}, {@code collectList},
 * {@code flatMap}, {@code block}, a blocking handler, and passing it to {@code send} or returning
 * it as a reply.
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

  /**
   * What the bytes mean, such as {@code int64}, in one line that never changes. If the codecs at
   * both ends have a name and the names differ, the call or stream fails with {@link
   * ErrorCode#CODEC_FAILED} before any message is decoded. The further lines of a {@link #record}
   * codec's name define its fields.
   */
  default Optional<String> typeName() {
    return Optional.empty();
  }

  /**
   * A record, or a sealed interface of records. Its fields may be primitives and their boxes,
   * strings, enums, {@code Instant}, {@code UUID}, {@code BigDecimal}, records, sealed interfaces,
   * and arrays, lists, sets, maps and {@code Optional}s of those. Null is carried as null.
   *
   * <p>Any record may gain fields at its end. An older reader skips them. From an older writer they
   * are read as zero, false or empty, or else as null.
   *
   * @throws IllegalArgumentException naming the field, if one has another type
   */
  static <T> Codec<T> record(Class<T> type) {
    return RecordCodec.of(type);
  }

  /** Byte arrays, decoded as copies. It has no type name, so it can stand for any codec. */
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
   * ByteBuf}. The bytes are still this codec's, and so is the {@link #typeName}.
   */
  default <U> Codec<U> map(
      Function<? super T, ? extends U> afterDecode, Function<? super U, ? extends T> beforeEncode) {
    return BuiltInCodecs.mapped(this, afterDecode, beforeEncode);
  }

  /** This codec with another {@link #typeName}, of 1 to 200 characters on one line. */
  default Codec<T> named(String typeName) {
    return new NamedCodec<>(this, typeName);
  }
}
