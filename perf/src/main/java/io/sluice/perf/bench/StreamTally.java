package io.sluice.perf.bench;

import com.sun.management.ThreadMXBean;
import io.sluice.Codec;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;

/** The messages of a stream that the server took, and what its whole JVM allocated meanwhile. */
public record StreamTally(long messages, long allocatedBytes) {
  static final Codec<StreamTally> CODEC =
      Codec.bytes()
          .map(
              bytes ->
                  new StreamTally(
                      ByteBuffer.wrap(bytes).getLong(0),
                      ByteBuffer.wrap(bytes).getLong(Long.BYTES)),
              tally ->
                  ByteBuffer.allocate(2 * Long.BYTES)
                      .putLong(tally.messages)
                      .putLong(tally.allocatedBytes)
                      .array());

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  /** The heap that all threads of this JVM have ever allocated. */
  public static long allocatedSoFar() {
    return THREADS.getTotalThreadAllocatedBytes();
  }
}
