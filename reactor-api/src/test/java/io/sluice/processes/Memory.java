package io.sluice.processes;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What a whole JVM holds, after a full collection.
 *
 * @param nativeKib direct buffers and small blocks of arenas, as native memory tracking counts them
 * @param residentKib everything, and so also the large blocks, which are mapped
 */
record Memory(long heapKib, long nativeKib, long residentKib, long descriptors, long threads) {
  /** The flags that {@link #now} needs. The second makes a collection leave no garbage. */
  static final String[] FLAGS = {"-XX:NativeMemoryTracking=summary", "-XX:MarkSweepDeadRatio=0"};

  static Memory now() throws IOException, JMException {
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    Object tracked =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmNativeMemory",
                new Object[] {new String[] {"summary"}},
                new String[] {String[].class.getName()});
    return new Memory(
        heap / 1024,
        after("Other (reserved=", tracked.toString()),
        statusKib("VmRSS"),
        new File("/proc/self/fd").list().length,
        ManagementFactory.getThreadMXBean().getThreadCount());
  }

  static long statusKib(String field) throws IOException {
    return after(field, Files.readString(Path.of("/proc/self/status")));
  }

  private static long after(String label, String text) {
    return Numbers.in(text.substring(text.indexOf(label)).lines().findFirst().orElseThrow())[0];
  }

  static Memory parse(String text) {
    long[] n = Numbers.in(text);
    return new Memory(n[0], n[1], n[2], n[3], n[4]);
  }
}
