package io.sluice.transport.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One byte that the peer may read, named after the hello on iWARP. A WRITE there completes once it
 * is sent, and a READ behind it completes once it is placed. The written memory may not be
 * readable, and a busy siw (Linux 6.12) answers a READ of no bytes with the data of its previous
 * request.
 *
 * @param address where the byte is
 * @param key its remote key
 */
public record FlushTarget(long address, int key) {
  private static final int BYTES = Long.BYTES + Integer.BYTES;
  private static final FlushTarget NONE = new FlushTarget(0, 0);

  /** How many bytes to read: none of a peer that named none, since that needs no key. */
  int length() {
    return equals(NONE) ? 0 : 1;
  }

  public byte[] appendTo(byte[] hello) {
    return ByteBuffer.allocate(hello.length + BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(hello)
        .putLong(address)
        .putInt(key)
        .array();
  }

  public static FlushTarget afterHello(byte[] privateData) {
    if (privateData.length < Hello.BYTES + BYTES) {
      return NONE;
    }
    ByteBuffer bytes = ByteBuffer.wrap(privateData).order(ByteOrder.LITTLE_ENDIAN);
    return new FlushTarget(bytes.getLong(Hello.BYTES), bytes.getInt(Hello.BYTES + Long.BYTES));
  }
}
