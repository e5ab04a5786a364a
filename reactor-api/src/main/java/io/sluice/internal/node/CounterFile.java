package io.sluice.internal.node;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.Counter;
import io.sluice.Counters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Shows a node's counters to {@code sluice stat}. The file is unlinked as it opens, so no crash
 * leaves it behind, and it is read through {@code /proc/PID/fd}, so reading disturbs nothing here.
 *
 * <p>It holds lines of tab-separated fields: the time in epoch milliseconds and the counters'
 * names; "node" and the sums; each connection's peer and values; "crc32" and that of the lines
 * above, by which a reader knows a torn copy.
 */
final class CounterFile {
  private static final System.Logger LOG = System.getLogger("io.sluice.counters");
  private static final Counter[] COUNTERS = Counter.values();

  private final ConnectionRegistry registry;
  private final StringBuilder text = new StringBuilder();
  private @Nullable FileChannel file;

  CounterFile(ConnectionRegistry registry) {
    this.registry = registry;
  }

  synchronized void open() {
    if (file != null) {
      return;
    }
    String name = "sluice-counters-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    try {
      file =
          FileChannel.open(
              Path.of(System.getProperty("java.io.tmpdir"), name),
              Set.of(CREATE_NEW, WRITE, DELETE_ON_CLOSE),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (IOException e) {
      note(e);
    }
  }

  /** For one thread. */
  void update() {
    FileChannel target = file();
    if (target == null) {
      return;
    }
    try {
      ByteBuffer bytes = ByteBuffer.wrap(snapshot());
      while (bytes.hasRemaining()) {
        target.write(bytes, bytes.position());
      }
      target.truncate(bytes.limit());
    } catch (IOException | OutOfMemoryError e) {
      if (target.isOpen()) {
        note(e);
      }
    }
  }

  private synchronized @Nullable FileChannel file() {
    return file;
  }

  private byte[] snapshot() {
    text.setLength(0);
    text.append(System.currentTimeMillis());
    for (Counter counter : COUNTERS) {
      text.append('\t').append(counter.name());
    }
    text.append('\n');
    appendRow("node", registry);
    for (BaseConnection connection : registry.open()) {
      appendRow(connection.peerAddress(), connection::count);
    }
    CRC32 check = new CRC32();
    check.update(text.toString().getBytes(StandardCharsets.UTF_8));
    text.append("crc32\t").append(check.getValue()).append('\n');
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  private void appendRow(String name, Counters counters) {
    text.append(name);
    for (Counter counter : COUNTERS) {
      text.append('\t').append(counters.get(counter));
    }
    text.append('\n');
  }

  synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      note(e);
    }
  }

  /** A node works as well unobserved, so this is no failure of its own. */
  private static void note(Throwable thrown) {
    LOG.log(System.Logger.Level.DEBUG, "Cannot write the counters for sluice stat.", thrown);
  }
}
