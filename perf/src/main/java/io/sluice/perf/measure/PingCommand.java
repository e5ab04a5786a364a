package io.sluice.perf.measure;

import io.sluice.latency.Load;
import io.sluice.latency.Run;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Quantities;
import io.sluice.perf.cli.ResultPrinter;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice ping}. */
@Command(name = "ping", description = "Measure round trips: one at a time, or on a fixed schedule.")
public final class PingCommand implements Callable<Integer> {
  @Option(
      names = "--size",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "Bytes in each message.")
  private int size = 64;

  @Option(
      names = "--rate",
      paramLabel = "R",
      converter = Quantities.Rate.class,
      description = "Requests a second, each measured from when it was due.")
  private @Nullable Double rate;

  @Mixin private Timing timing = new Timing();
  @Mixin private RoundTrips trips = new RoundTrips();
  @Mixin private ResultPrinter output = new ResultPrinter();

  @Override
  public Integer call() throws IOException {
    trips.checkSize(timing, size);
    if (trips.poisson && rate == null) {
      throw timing.wrong("--poisson spaces the requests of a schedule, so it needs --rate.");
    }
    Load load = trips.load(timing, rate);
    String what =
        Formats.format(
            "pinging %s: %s of %s, %s", timing.address, trips.operation, Formats.bytes(size), load);
    trips.measure(
        timing,
        pinger ->
            finish(
                pinger.run(
                    trips.operation,
                    size,
                    load,
                    timing.warmsUntilCompilersRest(),
                    () -> output.note(what))));
    return 0;
  }

  private void finish(Pinger.WarmedRun warmed) {
    Run run = warmed.run();
    try {
      output.result(RunResult.of(warmed, trips.operation, size), warmed.warmup() + "\n" + run);
    } finally {
      if (trips.folder != null || !run.isValid()) {
        trips.save(run, "");
        output.note("saved in " + trips.folder);
      }
    }
    if (!run.isValid()) {
      throw new Failure("The run is invalid. " + run.problems().getFirst());
    }
  }
}
