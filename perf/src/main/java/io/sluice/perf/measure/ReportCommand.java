package io.sluice.perf.measure;

import io.sluice.latency.Report;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.files.FileDestination;
import io.sluice.perf.files.FileNames;
import io.sluice.perf.files.FileSource;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice report}. */
@Command(name = "report", description = "Turn saved runs into one page with plots.")
public final class ReportCommand implements Callable<Integer> {
  private enum Unit {
    NS(TimeUnit.NANOSECONDS),
    US(TimeUnit.MICROSECONDS),
    MS(TimeUnit.MILLISECONDS),
    S(TimeUnit.SECONDS);

    final TimeUnit time;

    Unit(TimeUnit time) {
      this.time = time;
    }
  }

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      showDefaultValue = picocli.CommandLine.Help.Visibility.NEVER,
      description = "A saved run, a folder of them, or any HdrHistogram .hlog.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PAGE",
      converter = FileNames.OfFile.class,
      description = "Where to write the page; - for standard output.")
  private Path output = Path.of("report.html");

  @Option(
      names = "--unit",
      paramLabel = "ns|us|ms|s",
      description = "What another tool's .hlog counts in.")
  private Unit unit = Unit.NS;

  @Override
  public Integer call() throws IOException {
    Report report = new Report();
    for (Path file : files) {
      FileSource.refuseClosedDescriptor(file);
      report.add(file, unit.time);
      if (Files.exists(output) && Files.isSameFile(file, output)) {
        throw new Failure("The page would overwrite " + file + ". Give another --output.");
      }
    }
    try (FileDestination page = FileDestination.open(output)) {
      page.write(report.html().getBytes(StandardCharsets.UTF_8));
      page.commit();
      if (!page.isStandardOutput()) {
        System.out.println(output);
      }
    }
    return 0;
  }
}
