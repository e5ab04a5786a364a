package io.sluice.processes;

import io.sluice.Counter;
import io.sluice.Node;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a process holds for a node: everything that a connection takes, and must give back.
 *
 * @param descriptors sockets, event queues, devices and files in shared memory
 * @param mappings rings and device queues
 * @param threads Sluice's own, but for those that end by themselves when idle
 */
public record Footprint(
    long descriptors, long mappings, long threads, long connections, long streams, long bytes) {
  private static final Pattern OURS =
      Pattern.compile("socket:|anon_inode:|/dev/infiniband|/dev/shm|\\.ring-|\\[infiniband");

  /** Of this process. */
  public static Footprint of(Node node) {
    try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
      return new Footprint(
          Arrays.stream(new File("/proc/self/fd").listFiles())
              .map(Footprint::target)
              .filter(OURS.asPredicate())
              .count(),
          mappings.filter(OURS.asPredicate()).count(),
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("sluice-") && !runsSlowVerbs(thread))
              .count(),
          node.counters().get(Counter.OPEN_CONNECTIONS),
          node.counters().get(Counter.OPEN_STREAMS),
          node.counters().get(Counter.PINNED_BYTES));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean runsSlowVerbs(Thread thread) {
    return thread.getName().startsWith("sluice-verbs");
  }

  private static String target(File descriptor) {
    try {
      return Files.readSymbolicLink(descriptor.toPath()).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  static Footprint parse(String text) {
    long[] n = Numbers.in(text);
    return new Footprint(n[0], n[1], n[2], n[3], n[4], n[5]);
  }

  /** Whether nothing has grown since {@code before}. */
  boolean isWithin(Footprint before) {
    return descriptors <= before.descriptors
        && mappings <= before.mappings
        && threads <= before.threads
        && connections <= before.connections
        && streams <= before.streams
        && bytes <= before.bytes;
  }
}
