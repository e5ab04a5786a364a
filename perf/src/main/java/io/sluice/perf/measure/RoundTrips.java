package io.sluice.perf.measure;

import io.sluice.Node;
import io.sluice.latency.Load;
import io.sluice.latency.Run;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.HeldSignals;
import io.sluice.perf.cli.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code ping} and {@code sweep} share: their options, their session, and saving runs. */
@SuppressWarnings("NullAway.Init")
final class RoundTrips {
  private static final int MAX_CONNECTIONS = 1024;

  @Option(
      names = "--op",
      paramLabel = "echo|call|read|write",
      description = "What a round trip is.")
  PingOperation operation = PingOperation.ECHO;

  @Option(names = "--poisson", description = "Space requests at random, not evenly.")
  boolean poisson;

  @Option(
      names = "--connections",
      paramLabel = "N",
      description = "Connections that share the load.")
  private int connections = 1;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "10s",
      description = "How long after the end a request counts as lost.")
  private Duration timeout;

  @Option(names = "--no-causes", description = "Do not watch for the causes of slow requests.")
  private boolean noCauses;

  @Option(
      names = "--save",
      paramLabel = "FOLDER",
      description = "Save into a new or empty folder, for sluice report.")
  @Nullable Path folder;

  @Mixin private Nodes nodes = new Nodes();

  /** One at a time if {@code rate} is null. */
  Load load(Timing timing, @Nullable Double rate) {
    return timing.apply(
        () ->
            (rate == null ? Load.oneAtATime() : poisson ? Load.poisson(rate) : Load.even(rate))
                .withTimeout(timeout));
  }

  /** Each connection holds a few messages at both ends, and they all have to fit the heap. */
  void checkSize(Timing timing, int size) {
    timing.checkSize(size);
    if ((long) size * connections > Nodes.MAX_MESSAGE_BYTES) {
      throw timing.wrong(
          "The size times the connections is over the limit of "
              + Formats.bytes(Nodes.MAX_MESSAGE_BYTES)
              + ". Lower one of them.");
    }
  }

  /** Connects, and runs {@code session}. A signal stops the run, and waits for it to be saved. */
  void measure(Timing timing, Consumer<Pinger> session) throws IOException {
    if (connections < 1 || connections > MAX_CONNECTIONS) {
      throw timing.wrong("--connections must be from 1 to " + MAX_CONNECTIONS + ".");
    }
    prepareFolder();
    try (HeldSignals signals = new HeldSignals();
        Node node = nodes.connecting(timing.address)) {
      Pinger pinger = new Pinger(node, timing.address, connections, nodes.spins(), !noCauses);
      nodes.sayIfSpinning();
      signals.hold(() -> pinger.stop("A signal ended it."));
      session.accept(pinger);
    }
  }

  /** Fails before the run rather than after it. */
  private void prepareFolder() throws IOException {
    if (folder != null) {
      try (Stream<Path> entries = Files.list(Files.createDirectories(folder))) {
        if (entries.findAny().isPresent() || !Files.isWritable(folder)) {
          throw new Failure(
              "Cannot save into "
                  + folder
                  + ": it is not empty, or not writable. Name a new folder.");
        }
      }
    }
  }

  /** Saves a run under {@code name} in the chosen folder, or else in a temporary one. */
  void save(Run run, String name) {
    try {
      if (folder == null) {
        folder = Files.createTempDirectory("sluice-run-");
      }
      run.save(folder.resolve(name));
    } catch (IOException e) {
      throw new Failure("The run could not be saved: " + Failure.describe(e), e);
    }
  }
}
