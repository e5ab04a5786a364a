package io.sluice.latency;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * Calls something on a schedule, and measures each request from when it was due to when its {@code
 * Mono} completes. Set it up from one thread; it can then run any number of loads in turn.
 */
public final class Generator {
  private final List<Supplier<? extends Mono<?>>> connections;
  private final Map<String, String> labels = new LinkedHashMap<>();
  private final List<Witness> witnesses = new ArrayList<>();
  private final List<Supplier<StallCounter>> counters = new ArrayList<>();
  private LongSupplier clock = System::nanoTime;
  private boolean watchesJvm = true;

  private Generator(List<Supplier<? extends Mono<?>>> connections) {
    if (connections.isEmpty()) {
      throw new IllegalArgumentException("A generator needs at least one call to make.");
    }
    this.connections = connections;
  }

  /** Measures {@code call}, which must not block. */
  public static Generator calling(Supplier<? extends Mono<?>> call) {
    return new Generator(List.of(call));
  }

  /** Measures several connections, which take the requests of one schedule in turn. */
  public static Generator calling(List<? extends Supplier<? extends Mono<?>>> connections) {
    return new Generator(List.copyOf(connections));
  }

  /** Names a setting of what is measured. Runs with equal labels form one line in a report. */
  public Generator label(String name, Object value) {
    labels.put(name, value.toString());
    return this;
  }

  /** Adds a source of stalls, such as one that asks the server. */
  public Generator watch(Witness witness) {
    witnesses.add(witness);
    return this;
  }

  /** Adds a running total of nanoseconds stalled for {@code cause}. It is read every 20 us. */
  public Generator watch(Cause cause, LongSupplier stalledNanos) {
    counters.add(() -> new StallCounter(cause, stalledNanos));
    return this;
  }

  /**
   * Leaves this JVM's pauses and the generator's thread unwatched, so Flight Recorder stays off.
   */
  public Generator withoutJvmWatch() {
    watchesJvm = false;
    return this;
  }

  /** Runs on a virtual clock, in nanoseconds. This JVM's stalls are not on it, so go unwatched. */
  public Generator clock(LongSupplier nanoClock) {
    clock = nanoClock;
    return withoutJvmWatch();
  }

  /** Measures on the calling thread, which spins throughout. An interrupt ends the run early. */
  public Run run(Load load) {
    Measurement measurement = start(load);
    while (measurement.step()) {
      if (Thread.currentThread().isInterrupted()) {
        measurement.stop("its thread was interrupted");
      }
      Thread.onSpinWait();
    }
    return measurement.result();
  }

  /** Starts the witnesses, which may block, and returns a measurement for the caller to drive. */
  public Measurement start(Load load) {
    List<Witness> all = new ArrayList<>(witnesses);
    ThreadWitness thread = watchesJvm ? new ThreadWitness() : null;
    if (thread != null) {
      all.addAll(List.of(thread, pauseWitness()));
    }
    Map<String, String> allLabels = new LinkedHashMap<>(labels);
    if (connections.size() > 1) {
      allLabels.put("connections", connections.size() + " connections");
    }
    Measurement measurement =
        new Measurement(
            load,
            allLabels,
            clock,
            new OpenRequests(connections, load, clock),
            thread,
            counters.stream().map(Supplier::get).toList(),
            all);
    all.forEach(Witness::begin);
    return measurement;
  }

  /** A trimmed runtime may lack Flight Recorder. The run then notes that causes may be missing. */
  private static Witness pauseWitness() {
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
      return new PauseWitness();
    }
    return new Witness() {
      @Override
      public void begin() {}

      @Override
      public List<Stall> end() {
        throw new IllegalStateException("Seeing this JVM's pauses needs the module jdk.jfr.");
      }
    };
  }
}
