package io.sluice.perf.measure;

import io.sluice.latency.Load;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The options of every measurement: where, and for how long. */
@SuppressWarnings("NullAway.Init")
final class Timing {
  private static final int WARMUP_LIMIT_SECONDS = 30;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Parameters(paramLabel = "ADDRESS", description = "Where sluice serve listens.")
  Address address;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "5s",
      description = "How long to measure.")
  Duration duration;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      description =
          "How long to run first. Default: until the JIT compilers rest, "
              + WARMUP_LIMIT_SECONDS
              + "s at most.")
  private @Nullable Duration warmup;

  /** Whether the warm-up of a load from {@link #apply} is only a limit. */
  boolean warmsUntilCompilersRest() {
    return warmup == null;
  }

  /** The load with these times, or a usage error. */
  Load apply(Supplier<Load> load) {
    try {
      return load.get()
          .withDuration(duration)
          .withWarmup(warmup != null ? warmup : Duration.ofSeconds(WARMUP_LIMIT_SECONDS));
    } catch (IllegalArgumentException e) {
      throw wrong(String.valueOf(e.getMessage()));
    }
  }

  void checkSize(int bytes) {
    if (bytes > Nodes.MAX_MESSAGE_BYTES) {
      throw wrong(
          "A size of "
              + Formats.count(bytes)
              + " bytes is over the limit of "
              + Formats.bytes(Nodes.MAX_MESSAGE_BYTES)
              + ". Choose a smaller one.");
    }
  }

  ParameterException wrong(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
