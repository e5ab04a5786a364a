package io.sluice;

/** How a raw connection is set up. */
public final class RawOptions {
  private static final int MAX_RECEIVES = 4096;

  private final int receives;
  private final int receiveBytes;
  private final byte[] privateData;

  private RawOptions(int receives, int receiveBytes, byte[] privateData) {
    this.receives = receives;
    this.receiveBytes = receiveBytes;
    this.privateData = privateData;
  }

  /**
   * Posts {@code count} receives (1 to 4,096) of {@code bytes} each before connecting or accepting.
   */
  public static RawOptions receives(int count, int bytes) {
    if (count < 1 || count > MAX_RECEIVES || bytes < 1) {
      throw new IllegalArgumentException(
          "A raw connection needs 1 to %d receives of at least 1 byte, not %d of %d."
              .formatted(MAX_RECEIVES, count, bytes));
    }
    return new RawOptions(count, bytes, new byte[0]);
  }

  /**
   * These options, with bytes for the peer in the connect (56 at most on InfiniBand and RoCE) or
   * the accept (196).
   */
  public RawOptions withPrivateData(byte[] bytes) {
    return new RawOptions(receives, receiveBytes, bytes.clone());
  }

  /** The number of receives. */
  public int receiveCount() {
    return receives;
  }

  /** The size of each. */
  public int receiveBytes() {
    return receiveBytes;
  }

  /** The bytes for the peer. */
  public byte[] privateData() {
    return privateData.clone();
  }
}
