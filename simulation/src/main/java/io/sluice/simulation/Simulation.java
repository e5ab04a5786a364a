package io.sluice.simulation;

import static java.util.Objects.requireNonNull;

import io.sluice.Node;
import io.sluice.Settings;
import io.sluice.fabrics.NicProfile;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.internal.node.NodeSettings;
import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Many production nodes on one thread, a virtual clock and a network that fails on demand. One seed
 * gives one run, and one {@linkplain #trace trace}, byte for byte.
 *
 * <p>Nothing happens except inside {@link #run}, {@link #runUntil} and {@link #await}. A simulation
 * belongs to the thread that made it. Until it is closed, Reactor's own schedulers use the virtual
 * clock on that thread, and {@code block} fails there.
 */
public final class Simulation implements AutoCloseable {
  private static final Duration AWAIT_LIMIT = Duration.ofHours(1);
  private static final int MAX_TASKS_IN_ONE_INSTANT = 10_000_000;

  final Agenda agenda = new Agenda();
  private final long seed;
  private final SplittableRandom seeds;
  private final RandomGenerator random;
  private final SimulatedNetwork network;
  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private @Nullable Consumer<String> trace;
  private boolean running;
  private boolean closed;

  /** A simulation of RoCE devices, whose links take 1 to 10 µs and have no limit on bandwidth. */
  public Simulation(long seed) {
    this(seed, NicProfile.ROCE);
  }

  /** The same, with devices that behave as {@link LinkLayer#ROCE} or {@link LinkLayer#IWARP}. */
  public Simulation(long seed, LinkLayer linkLayer) {
    this(seed, NicProfile.of(linkLayer));
  }

  /** The same, with devices that have the limits and refusals of {@code profile}. */
  public Simulation(long seed, NicProfile profile) {
    this.seed = seed;
    seeds = new SplittableRandom(seed);
    random = seeds.split();
    network = new SimulatedNetwork(seeds.nextLong(), agenda::now, profile);
    network.latency(chance -> chance.nextLong(1_000, 10_000));
    SharedSchedulers.enter(agenda);
  }

  /** The seed that replays this run. */
  public long seed() {
    return seed;
  }

  /** Chance that follows from the seed. Any other source of it spoils the replay. */
  public RandomGenerator random() {
    return random;
  }

  RandomGenerator splitRandom() {
    return seeds.split();
  }

  /** The virtual time since the start. */
  public Duration now() {
    return Duration.ofNanos(agenda.now());
  }

  /** Runs tasks on the virtual clock. They belong to no host, so no fault stops them. */
  public Scheduler scheduler() {
    return agenda.nobody.scheduler;
  }

  /** Runs {@code task} on the {@link #scheduler} after {@code delay}. */
  public void after(Duration delay, Runnable task) {
    checkOpen();
    agenda.nobody.newTask(task).start(nanos(delay));
  }

  /** Starts a host with no program and the default settings. */
  public Host host(String name) {
    return host(name, _ -> Mono.empty());
  }

  /** Starts a host with the default settings. */
  public Host host(String name, Function<? super Node, ? extends Publisher<?>> program) {
    return host(name, Settings.builder().build(), program);
  }

  /**
   * Starts a host. {@code program} is called and subscribed to now and at each restart, and if it
   * fails, so does the run. An address that it listens on straight away is ready on return.
   */
  public Host host(
      String name, Settings settings, Function<? super Node, ? extends Publisher<?>> program) {
    checkOpen();
    if (hosts.containsKey(name)) {
      throw new IllegalArgumentException(
          "There is already a host named \"" + name + "\". Choose another name.");
    }
    Host host = new Host(this, name, NodeSettings.of(settings), requireNonNull(program, "program"));
    hosts.put(name, host);
    host.boot();
    return host;
  }

  /** Delays each packet between two hosts by a random time in this range. Order is kept. */
  public void latency(Host a, Host b, Duration least, Duration most) {
    long from = nanos(least);
    long to = nanos(most);
    if (from > to) {
      throw new IllegalArgumentException(
          "The least latency, " + least + ", is above the most, " + most + ". Swap them.");
    }
    network.latency(a.name(), b.name(), chance -> chance.nextLong(from, to + 1));
  }

  /** Limits each direction between two hosts. */
  public void bandwidth(Host a, Host b, long bytesPerSecond) {
    network.bandwidth(a.name(), b.name(), bytesPerSecond);
  }

  /**
   * Stops all packets between two hosts. Their connections survive if it heals within the NIC's
   * retries, about 4 s, and within {@code peerTimeout}.
   */
  public void partition(Host a, Host b) {
    network.partition(a.name(), b.name());
  }

  /** Ends one partition. */
  public void heal(Host a, Host b) {
    network.heal(a.name(), b.name());
  }

  /** Ends every partition. */
  public void heal() {
    network.heal();
  }

  /** The network beneath, for other distributions of latency and for its counts. */
  public SimulatedNetwork network() {
    return network;
  }

  /**
   * Gives {@code lines} one line for each packet, fault and {@linkplain #note note} from now on. A
   * line starts with the time in nanoseconds; the rest is for people, and may change between
   * releases.
   */
  public void trace(Consumer<String> lines) {
    trace = trace == null ? lines : trace.andThen(lines);
    network.trace(trace);
  }

  /** Adds a line to the trace. */
  public void note(String text) {
    checkOpen();
    if (trace != null) {
      trace.accept(agenda.now() + " " + text);
    }
  }

  /** Runs for this much virtual time. What a scheduled task throws comes out here. */
  public void run(Duration time) {
    runUntil(() -> false, time);
  }

  /** Runs until {@code done}, for {@code limit} at most, and returns whether it came true. */
  public boolean runUntil(BooleanSupplier done, Duration limit) {
    checkOpen();
    if (running) {
      throw new IllegalStateException(
          "The simulation is already running this code. Subscribe or schedule instead of waiting.");
    }
    running = true;
    try {
      return loop(done, agenda.now() + nanos(limit));
    } finally {
      running = false;
    }
  }

  private boolean loop(BooleanSupplier done, long end) {
    for (int tasks = 0; tasks < MAX_TASKS_IN_ONE_INSTANT; tasks++) {
      agenda.throwIfFailed();
      if (done.getAsBoolean()) {
        return true;
      }
      long untilPacket = network.nanosUntilDue();
      long wait = Math.min(untilPacket, agenda.nanosUntilDue());
      if (wait > end - agenda.now()) {
        agenda.advance(end - agenda.now());
        return false;
      }
      if (wait > 0) {
        agenda.advance(wait);
        tasks = 0;
      }
      if (wait == untilPacket) {
        network.deliverDue();
      } else {
        agenda.runNext();
      }
    }
    throw new AssertionError(
        "Tasks keep scheduling each other with no delay, so the clock cannot move. Add a delay.");
  }

  /** As {@link #await(Mono, Duration)}, with a limit of one hour. */
  public <T> @Nullable T await(Mono<T> result) {
    return await(result, AWAIT_LIMIT);
  }

  /**
   * In place of {@code block}: subscribes, runs until the end, and returns the value, or null if
   * there is none. A failure is thrown.
   *
   * @throws AssertionError if it does not end within {@code limit} of virtual time
   */
  public <T> @Nullable T await(Mono<T> result, Duration limit) {
    checkOpen();
    CompletableFuture<@Nullable T> end = result.toFuture();
    if (!runUntil(end::isDone, limit)) {
      end.cancel(false);
      throw new AssertionError(
          "The Mono did not end within "
              + limit
              + " of virtual time. Check that its host is not paused or crashed.");
    }
    if (end.isCompletedExceptionally()) {
      if (end.exceptionNow() instanceof Error error) {
        throw error;
      }
      throw Exceptions.propagate(end.exceptionNow());
    }
    return end.resultNow();
  }

  static long nanos(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("A time cannot be negative, as " + time + " is.");
    }
    return Math.min(TimeUnit.NANOSECONDS.convert(time), Agenda.CENTURY_NANOS);
  }

  void checkOpen() {
    if (!SharedSchedulers.isOn(agenda)) {
      throw new IllegalStateException(
          closed
              ? "The simulation is closed. Create another."
              : "A simulation belongs to the thread that created it. Use it only there.");
    }
  }

  /** Frees every node at once, which fails what still waits on one, and gives the thread back. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    checkOpen();
    closed = true;
    trace = null;
    network.trace(_ -> {});
    try {
      hosts.values().forEach(Host::crash);
      hosts.values().forEach(Host::free);
    } finally {
      SharedSchedulers.leave();
    }
  }
}
