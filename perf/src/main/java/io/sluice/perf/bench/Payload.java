package io.sluice.perf.bench;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A numbered message with bytes of its own, borrowed from {@link Payloads}. */
public final class Payload {
  final byte[] bytes;
  long sequence;
  @Nullable Payload nextFree;

  Payload(int size) {
    bytes = new byte[size];
    Arrays.fill(bytes, (byte) 0x5a);
  }

  /** Whether this is message number {@code expected}. Under 8 bytes, only the low byte travels. */
  public boolean isNumber(long expected) {
    return sequence == (bytes.length >= Long.BYTES ? expected : (byte) expected);
  }

  public int size() {
    return bytes.length;
  }
}
