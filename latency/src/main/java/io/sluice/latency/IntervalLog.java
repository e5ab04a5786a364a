package io.sluice.latency;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.EncodableHistogram;
import org.HdrHistogram.HistogramLogReader;
import org.HdrHistogram.HistogramLogWriter;

/** HdrHistogram's standard interval log, {@code .hlog}. */
final class IntervalLog {
  private static final long MAX_BYTES = 1L << 30;

  private IntervalLog() {}

  static void write(List<Interval> intervals, long startMillis, PrintStream out) {
    HistogramLogWriter writer = new HistogramLogWriter(out);
    writer.outputLogFormatVersion();
    writer.outputComment("[Values are in nanoseconds, and Interval_Max in milliseconds]");
    writer.outputStartTime(startMillis);
    writer.outputBaseTime(startMillis);
    writer.setBaseTime(startMillis);
    writer.outputLegend();
    intervals.forEach(interval -> writer.outputIntervalHistogram(interval.histogram()));
  }

  /** The intervals in nanoseconds, with their tags and the time stamps of their own lines. */
  static List<Interval> read(Path file, long nanosPerUnit) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new IOException(file + " is over 1 GiB, the limit for a log. Give a part of it.");
    }
    List<Interval> intervals = new ArrayList<>();
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8))) {
      int number = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        number++;
        // Editors add byte order marks, and spreadsheets quotes.
        String bare = line.replaceAll("[\"\uFEFF]", "").strip().replaceAll("\\h*,\\h*", ",");
        if (!bare.matches(",*") && !bare.startsWith("#") && !bare.startsWith("StartTimestamp")) {
          try {
            EncodableHistogram read = decode(bare);
            intervals.add(
                new Interval(read, nanosPerUnit, read.getStartTimeStamp(), read.getEndTimeStamp()));
          } catch (RuntimeException e) {
            throw new IOException(
                intervals.isEmpty()
                    ? "%s is not an HdrHistogram interval log in UTF-8, or is truncated: line %s is no interval. Give an .hlog or a saved run."
                        .formatted(file, number)
                    : "%s is truncated or damaged at line %s. Copy it again, or delete that line."
                        .formatted(file, number),
                e);
          }
        }
      }
    }
    return intervals;
  }

  /** A line at a time, because the library's reader takes a damaged line for the end of the log. */
  private static EncodableHistogram decode(String line) {
    byte[] bytes = (line + "\n").getBytes(StandardCharsets.UTF_8);
    try (HistogramLogReader reader = new HistogramLogReader(new ByteArrayInputStream(bytes))) {
      return requireNonNull(reader.nextIntervalHistogram());
    }
  }
}
