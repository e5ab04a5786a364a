package io.sluice.perf.transfer;

import io.sluice.Codec;
import io.sluice.Route;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Tty;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** What both ends share: the route, and a count of bytes that a long transfer shows as a bar. */
final class FileTransfer implements AutoCloseable {
  /** Chunks one way; the other, once they are all written, their total length. */
  static final Route.Channel<byte[], Long> ROUTE =
      Route.channel("sluice.file", Codec.bytes(), Codec.int64());

  /** A header with the length, if the sender knows it. Only the bar relies on it. */
  static final String LENGTH = "length";

  static final long UNKNOWN_LENGTH = -1;
  static final int CHUNK_BYTES = 32 << 10;
  static final int CHUNKS_AHEAD = 128;

  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int BAR_COLUMNS = 79;

  private final long startNanos = System.nanoTime();
  private final AtomicLong bytes = new AtomicLong();
  private final boolean lengthIsKnown;
  private final @Nullable ProgressBar bar;

  /** There is no bar if the bytes themselves are {@code onTheTerminal}: it would erase them. */
  FileTransfer(long length, boolean onTheTerminal) {
    lengthIsKnown = length > 0;
    bar =
        onTheTerminal || !Tty.isPresent()
            ? null
            : ProgressBar.builder()
                .setInitialMax(lengthIsKnown ? length : UNKNOWN_LENGTH)
                .setStyle(ProgressBarStyle.ASCII)
                .setUnit(" MiB", 1 << 20)
                .showSpeed()
                // Or a transfer that stalls while it is still quiet would never show.
                .continuousUpdate()
                .setUpdateIntervalMillis(200)
                .setConsumer(new DelegatingProgressBarConsumer(this::draw, BAR_COLUMNS))
                .build();
  }

  private void draw(String line) {
    if (System.nanoTime() - startNanos > QUIET_NANOS) {
      Tty.show(lengthIsKnown ? line : summary());
    }
  }

  void add(byte[] chunk) {
    bytes.addAndGet(chunk.length);
    if (bar != null) {
      bar.stepBy(chunk.length);
    }
  }

  long bytes() {
    return bytes.get();
  }

  /** Such as {@code 1.50 GiB in 2.10 s (731 MiB/s)}. */
  String summary() {
    double nanos = (double) (System.nanoTime() - startNanos);
    return Formats.format(
        "%s in %s (%s/s)",
        Formats.bytes((double) bytes()), Formats.time(nanos), Formats.bytes(bytes() * 1e9 / nanos));
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
      Tty.clear();
    }
  }
}
