package io.sluice.port;

/** The owner's bits of a work request id: what kind of request it is, and which one. */
public final class RequestIds {
  public static final int RECEIVE = 0;
  public static final int SEND = 1 << 16;
  public static final int TRANSFER = 2 << 16;

  private RequestIds() {}

  public static int kind(long id) {
    return (int) id & (3 << 16);
  }

  public static int index(long id) {
    return (int) id & 0xffff;
  }
}
