package io.sluice.perf.measure;

import io.sluice.latency.Load;
import io.sluice.latency.Run;
import io.sluice.latency.Sweep;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Quantities;
import io.sluice.perf.cli.ResultPrinter;
import io.sluice.perf.cli.Warmup;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice sweep}. */
@Command(
    name = "sweep",
    description = "Find the highest rate that keeps p99 within a limit, for each size.")
@SuppressWarnings("NullAway.Init")
public final class SweepCommand implements Callable<Integer> {
  private static final double FIRST_RATE = 50_000;

  private record SweepResult(long p99LimitNs, List<Best> best, List<RunResult> runs) {}

  private record Best(int size, @Nullable Double rate) {}

  @Option(
      names = "--p99",
      required = true,
      paramLabel = "TIME",
      description = "The limit, such as 50us.")
  private Duration p99;

  @Option(
      names = {"--sizes", "--size"},
      split = ",",
      defaultValue = "64",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "Message sizes.")
  private List<Integer> sizes;

  @Option(
      names = "--rates",
      split = ",",
      paramLabel = "R",
      converter = Quantities.Rate.class,
      description = "Try these rates instead of searching.")
  private @Nullable List<Double> rates;

  @Mixin private Timing timing = new Timing();
  @Mixin private RoundTrips trips = new RoundTrips();
  @Mixin private ResultPrinter output = new ResultPrinter();

  private final Map<String, Run> runs = new LinkedHashMap<>();
  private final Map<Run, RunResult> results = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    sizes.forEach(size -> trips.checkSize(timing, size));
    List<Load> loads =
        (rates == null ? List.of(FIRST_RATE) : rates)
            .stream().distinct().map(rate -> trips.load(timing, rate)).toList();
    trips.measure(timing, pinger -> sweep(pinger, loads));
    return 0;
  }

  private void sweep(Pinger pinger, List<Load> loads) {
    SweepResult result = new SweepResult(p99.toNanos(), new ArrayList<>(), new ArrayList<>());
    StringBuilder text = new StringBuilder();
    try {
      for (int size : new LinkedHashSet<>(sizes)) {
        Function<Load, Run> measure = load -> run(pinger, size, load);
        Sweep sweep =
            rates == null
                ? Sweep.search(loads.getFirst(), p99, measure)
                : Sweep.over(loads, p99, measure);
        Double best = sweep.best().map(run -> run.load().rate()).orElse(null);
        result.best().add(new Best(size, best));
        sweep.runs().stream().map(results::get).forEach(result.runs()::add);
        text.append(
            Formats.format(
                "%s: the highest rate with p99 within %s is %s%n",
                Formats.bytes(size),
                Formats.time((double) p99.toNanos()),
                best == null ? "none of these" : Formats.rate(best)));
      }
    } catch (RuntimeException e) {
      if (trips.folder == null) {
        runs.forEach((name, run) -> trips.save(run, name));
      }
      throw e;
    } finally {
      if (trips.folder != null && !runs.isEmpty()) {
        output.note("saved in " + trips.folder);
      }
    }
    output.result(result, text.toString());
    if (result.best().stream().anyMatch(best -> best.rate() == null)) {
      throw new Failure(
          "For some size, no rate kept p99 within the limit. Raise --p99, or give lower --rates and a longer --duration.");
    }
  }

  private Run run(Pinger pinger, int size, Load load) {
    Pinger.WarmedRun warmed =
        pinger.run(trips.operation, size, load, timing.warmsUntilCompilersRest(), () -> {});
    Run run = warmed.run();
    results.put(run, RunResult.of(warmed, trips.operation, size));
    String name =
        size
            + "B-"
            + BigDecimal.valueOf(load.rate() < 100 ? load.rate() : Math.rint(load.rate()))
                .stripTrailingZeros()
                .toPlainString();
    runs.put(name, run);
    output.line(row(size, run, warmed.warmup()));
    if (trips.folder != null) {
      trips.save(run, name);
    }
    if (pinger.isStopped() && !run.isValid()) {
      throw new Failure("The sweep was cut short. " + run.problems().getFirst());
    }
    return run;
  }

  private static String row(int size, Run run, Warmup warmup) {
    return Formats.format(
            "%9s %9s   p50 %8s   p99 %8s   warm-up %6s%s   %s",
            Formats.bytes(size),
            Formats.rate(run.load().rate()),
            Formats.time((double) run.percentileNanos(50)),
            Formats.time((double) run.percentileNanos(99)),
            Formats.time((double) warmup.time().toNanos()),
            warmup.hitLimit() ? " (hit the limit)" : "",
            !run.isValid()
                ? "invalid: " + run.problems().getFirst()
                : run.hasSamplesFor(99) ? "" : "too few samples")
        .stripTrailing();
  }
}
