package io.sluice.transport.link;

import io.sluice.transport.Fault;
import io.sluice.transport.Limits;
import io.sluice.transport.Printable;
import io.sluice.transport.TransportException;
import io.sluice.verbs.Address;
import io.sluice.verbs.LinkLayer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What each end says of itself in the connection manager's private data.
 *
 * @param version the newest protocol version that it speaks; in an answer, the one to use
 * @param features bits for optional behaviour; unknown ones are ignored
 * @param slotBytes its slot size; the smaller of the two is used
 * @param depth its link depth; the smaller of the two is used
 * @param peerTimeoutMillis how long it bears silence
 * @param maxStreams how many streams the other end may open
 * @param maxMessageBytes the largest message that it takes
 * @param nonceHigh half of its challenge, when it has a secret
 * @param nonceLow the other half
 */
public record Hello(
    int version,
    int features,
    int slotBytes,
    int depth,
    int peerTimeoutMillis,
    int maxStreams,
    int maxMessageBytes,
    long nonceHigh,
    long nonceLow) {
  public static final int VERSION = 1;
  public static final int NEEDS_SECRET = 1;

  /** A request or a reply may be one frame. */
  public static final int WHOLE_CALLS = 2;

  /**
   * A message's envelope may take it a little over {@code maxMessageBytes}, and a topic's holds a
   * sequence number.
   */
  public static final int HEADROOM = 4;

  private static final int MAGIC = 0x45434c53; // "SLCE"
  private static final int REFUSAL_MAGIC = 0x4f4e4c53; // "SLNO"
  static final int BYTES = 44;
  private static final int REFUSAL_HEADER_BYTES = 6;

  public static Hello of(Limits limits, int features, long nonceHigh, long nonceLow) {
    return new Hello(
        VERSION,
        features,
        limits.slotBytes(),
        limits.depth(),
        (int) limits.peerTimeout().toMillis(),
        limits.maxStreams(),
        limits.maxMessageBytes(),
        nonceHigh,
        nonceLow);
  }

  public boolean has(int feature) {
    return (features & feature) != 0;
  }

  public byte[] encode() {
    return littleEndian(new byte[BYTES])
        .putInt(MAGIC)
        .putShort((short) version)
        .putShort((short) depth)
        .putInt(features)
        .putInt(slotBytes)
        .putInt(peerTimeoutMillis)
        .putInt(maxStreams)
        .putInt(maxMessageBytes)
        .putLong(nonceHigh)
        .putLong(nonceLow)
        .array();
  }

  /** Reads and checks a peer's private data, ignoring what follows the fields of this version. */
  public static Hello decode(byte[] privateData) {
    ByteBuffer bytes = littleEndian(privateData);
    if (privateData.length < BYTES || bytes.getInt() != MAGIC) {
      throw new TransportException(
          Fault.PROTOCOL_VIOLATION,
          "The peer is not Sluice. Check the address, or use raw mode for a plain verbs peer.");
    }
    int version = Short.toUnsignedInt(bytes.getShort());
    int depth = Short.toUnsignedInt(bytes.getShort());
    Hello hello =
        new Hello(
            version,
            bytes.getInt(),
            bytes.getInt(),
            depth,
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getLong(),
            bytes.getLong());
    if (version == 0
        || depth < Limits.MIN_DEPTH
        || hello.slotBytes < Limits.MIN_SLOT_BYTES
        || hello.peerTimeoutMillis < Limits.MIN_PEER_TIMEOUT.toMillis()
        || hello.maxStreams < 0
        || hello.maxMessageBytes < 0) {
      throw TransportException.violation("announced limits that are out of range");
    }
    return hello;
  }

  /** The private data of a reject, which tells a Sluice peer why. */
  public static byte[] encodeRefusal(TransportException why) {
    byte[] text =
        Printable.utf8Within(
            why.getMessage(), LinkLayer.ROCE.maxRejectData() - REFUSAL_HEADER_BYTES);
    return littleEndian(new byte[REFUSAL_HEADER_BYTES + text.length])
        .putInt(REFUSAL_MAGIC)
        .put((byte) why.fault().number())
        .put((byte) text.length)
        .put(text)
        .array();
  }

  /** The reason in a reject's private data, or null if no Sluice node wrote it. */
  public static @Nullable TransportException decodeRefusal(byte[] privateData, Address peer) {
    ByteBuffer bytes = littleEndian(privateData);
    if (privateData.length < REFUSAL_HEADER_BYTES || bytes.getInt() != REFUSAL_MAGIC) {
      return null;
    }
    Fault fault = Fault.of(bytes.get(), Fault.REFUSED);
    int length = Math.min(Byte.toUnsignedInt(bytes.get()), bytes.remaining());
    return new TransportException(
        fault,
        peer
            + " refused the connection. It said: "
            + new String(privateData, REFUSAL_HEADER_BYTES, length, StandardCharsets.UTF_8));
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
