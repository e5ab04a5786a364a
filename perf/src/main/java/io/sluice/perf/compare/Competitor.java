package io.sluice.perf.compare;

import io.sluice.perf.cli.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One contender's part in one workload. After a failure it sits out, and keeps what it measured.
 */
final class Competitor implements AutoCloseable {
  private static final int MIN_OPERATIONS = 16;
  private static final int MAX_GROWTH = 10;
  private static final Duration WARMUP_STEP = Duration.ofSeconds(1);
  private static final int RESTING_COMPILER_MILLIS = 50;

  private final List<Sample> samples = new ArrayList<>();
  private final List<RoundResult> runs = new ArrayList<>();
  private final ContenderId entry;
  private final Workload workload;
  private final TournamentOptions settings;
  private @Nullable Runner runner;
  private @Nullable RoundResult latest;
  private @Nullable MemoryUse memory;
  private @Nullable String skipped;
  private @Nullable String failure;

  Competitor(ContenderId entry, Workload workload, TournamentOptions settings) {
    this.entry = entry;
    this.workload = workload;
    this.settings = settings;
  }

  /** Starts its processes, warms them up and leaves them paused. */
  void prepare(ScratchFolder scratch) throws InterruptedException {
    if (entry == ContenderId.UCX && !Ucx.isInstalled()) {
      skipped =
          "ucx_perftest is not on the PATH. Install it (package ucx-utils) to compare with UCX.";
      return;
    }
    try {
      var folder = scratch.folderFor(entry);
      runner =
          entry == ContenderId.UCX
              ? new Ucx(workload.size, folder)
              : JvmPair.start(entry, workload, settings, folder);
    } catch (IOException | Failure e) {
      fail(e);
    }
    turn(this::warmUp);
  }

  /** Goes on until the compilers rest: beside two spinning threads, they take seconds. */
  private void warmUp(Runner awake) throws IOException, InterruptedException {
    long end = System.nanoTime() + settings.warmup().toNanos();
    long compiled;
    do {
      compiled = awake.compiledMillis();
      long stepEnd = Math.min(end, System.nanoTime() + WARMUP_STEP.toNanos());
      do {
        runFor(awake, settlingTime());
      } while (System.nanoTime() < stepEnd);
    } while (awake.compiledMillis() - compiled > RESTING_COMPILER_MILLIS
        && System.nanoTime() < end);
  }

  /** Takes a turn between two probes, the first of which is given; returns the second. */
  double play(int round, double probeBefore) throws InterruptedException {
    boolean played =
        turn(
            awake -> {
              // Threads find their cores, caches refill and overdue timers fire.
              runFor(awake, settlingTime());
              runs.add(runFor(awake, settings.roundLength()));
            });
    double probeAfter = Probe.roundTripNanos();
    if (played) {
      samples.add(
          new Sample(
              round, workload.metric.of(runs.getLast(), workload.size), probeBefore, probeAfter));
    }
    return probeAfter;
  }

  void weigh() throws InterruptedException {
    turn(awake -> memory = awake.memory());
  }

  Comparison.Standing standing() {
    long operations = runs.stream().mapToLong(RoundResult::operations).sum();
    List<Long> allocations =
        runs.stream().map(RoundResult::allocatedBytes).filter(Objects::nonNull).toList();
    Double allocated =
        allocations.isEmpty()
            ? null
            : allocations.stream().mapToDouble(bytes -> bytes).sum() / operations;
    Spread value = samples.isEmpty() ? null : Spread.of(samples, Sample::value);
    return new Comparison.Standing(
        entry.toString(),
        value,
        operations,
        allocated,
        memory,
        skipped,
        failure,
        List.copyOf(samples));
  }

  @Override
  public void close() {
    if (runner != null) {
      runner.close();
      runner = null;
    }
  }

  private Duration settlingTime() {
    return settings.roundLength().dividedBy(5);
  }

  /**
   * Runs are counted, not timed, so that no stream reads the clock; the latest rate sets the count.
   */
  private RoundResult runFor(Runner awake, Duration time) throws IOException, InterruptedException {
    double wanted =
        latest == null
            ? 0
            : Math.min(
                latest.perSecond() * time.toNanos() / 1e9,
                (double) latest.operations() * MAX_GROWTH);
    latest = awake.run((int) Math.max(wanted, MIN_OPERATIONS));
    return latest;
  }

  private boolean turn(Turn turn) throws InterruptedException {
    Runner awake = runner;
    if (awake == null) {
      return false;
    }
    try {
      awake.resume();
      turn.take(awake);
      awake.pause();
      return true;
    } catch (IOException | Failure e) {
      fail(e);
      return false;
    }
  }

  private void fail(Exception cause) {
    failure = Failure.describe(cause).replaceAll("\\s+", " ");
    close();
  }

  private interface Turn {
    void take(Runner awake) throws IOException, InterruptedException;
  }
}
