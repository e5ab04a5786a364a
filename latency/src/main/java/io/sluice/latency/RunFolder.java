package io.sluice.latency;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** A saved run's files. */
final class RunFolder {
  static final String SUMMARY = "run.json";
  static final String LOG = "latency.hlog";
  static final String DISTRIBUTION = "latency.hgrm";
  private static final String WARMUP_LOG = "warmup.hlog";
  private static final int MAX_SUMMARY_BYTES = 1 << 20;
  private static final double NANOS_PER_MICRO = 1e3;
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingStrategy(
              field ->
                  FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES
                      .translateName(field)
                      .replace("_nanos", "_ns"))
          .setPrettyPrinting()
          .disableHtmlEscaping()
          .create();

  private RunFolder() {}

  static boolean holdsRun(Path folder) {
    return Files.exists(folder.resolve(SUMMARY));
  }

  static void write(Run run, Path folder) throws IOException {
    if (holdsRun(folder)) {
      throw new IOException(folder + " holds a run already. Name another folder, or delete it.");
    }
    Files.createDirectories(folder);
    long startMillis = run.startedAt().toEpochMilli();
    Files.write(
        folder.resolve(LOG), printed(out -> IntervalLog.write(run.intervals(), startMillis, out)));
    Files.write(
        folder.resolve(WARMUP_LOG),
        printed(out -> IntervalLog.write(run.warmupIntervals(), startMillis, out)));
    Files.write(
        folder.resolve(DISTRIBUTION),
        printed(out -> run.histogram().outputPercentileDistribution(out, NANOS_PER_MICRO)));
    // Last, so that a folder with a summary is whole.
    Files.writeString(folder.resolve(SUMMARY), JSON.toJson(run.summary()) + "\n");
  }

  /** HdrHistogram writes to a PrintStream, which would swallow the error of a full disk. */
  private static byte[] printed(Consumer<PrintStream> printer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    printer.accept(new PrintStream(bytes, true, StandardCharsets.UTF_8));
    return bytes.toByteArray();
  }

  static Run read(Path folder) throws IOException {
    return read(folder, folder.resolve(SUMMARY));
  }

  static Run read(Path folder, Path summaryFile) throws IOException {
    Summary summary = readSummary(summaryFile);
    List<Interval> intervals = IntervalLog.read(folder.resolve(LOG), 1);
    long logged = Interval.sum(intervals).getTotalCount();
    if (logged != summary.received()) {
      throw new IOException(
          "%s is truncated or from another run: it holds %s requests, and %s says %s. Copy it again."
              .formatted(
                  folder.resolve(LOG), logged, summaryFile.getFileName(), summary.received()));
    }
    return new Run(summary, intervals, IntervalLog.read(folder.resolve(WARMUP_LOG), 1));
  }

  private static Summary readSummary(Path file) throws IOException {
    if (Files.size(file) > MAX_SUMMARY_BYTES) {
      throw foreign(file, "it is over 1 MiB");
    }
    JsonElement json;
    try {
      json =
          JSON.fromJson(
              new String(Files.readAllBytes(file), StandardCharsets.UTF_8), JsonElement.class);
    } catch (JsonParseException e) {
      throw foreign(file, "it is truncated, or not JSON in UTF-8");
    }
    if (json == null || !json.isJsonObject() || !json.getAsJsonObject().has("format_version")) {
      throw foreign(file, "it has no format_version");
    }
    try {
      int version = json.getAsJsonObject().get("format_version").getAsInt();
      if (version != Summary.FORMAT_VERSION) {
        throw new IOException(
            "%s has format version %s, and this Sluice reads version %s. Open it with a later Sluice."
                .formatted(file, version, Summary.FORMAT_VERSION));
      }
      return JSON.fromJson(json, Summary.class);
    } catch (RuntimeException e) {
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      throw foreign(file, String.valueOf(root.getMessage()).lines().findFirst().orElse(""));
    }
  }

  private static IOException foreign(Path file, String why) {
    return new IOException(
        file
            + " is not the summary of a saved run ("
            + why
            + "). Give a run's folder or an .hlog.");
  }
}
