package io.sluice.simulation.campaign;

import io.sluice.Caller;
import io.sluice.simulation.Simulation;
import io.sluice.verbs.Capabilities;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the parts of one run share. */
final class World {
  /** So long that the first heartbeat comes well after all work should have ended. */
  static final Duration LONG_TIMEOUT = Duration.ofSeconds(60);

  final Simulation simulation;
  final Capabilities device;
  final boolean traced;
  final Dice dice;
  final Ledger ledger;
  final Excuses excuses = new Excuses();
  final Calls calls = new Calls(this);
  final List<Broadcast.Follower> followers = new ArrayList<>();
  final List<Machine> machines = new ArrayList<>();
  final List<Pipe> pipes = new ArrayList<>();

  /** The scale of every time-out. */
  final Duration timeout;

  /** Whether calls may find their connection full, and so wait behind one that is stalled. */
  boolean hasFewStreams;

  /** The clients whose calls wait for a server for as long as their deadlines allow. */
  final Set<Caller> patientClients = new HashSet<>();

  private final Map<String, Integer> outcomes;
  private List<Runnable> stalled = new ArrayList<>();
  private int numbers;

  World(Simulation simulation, Capabilities device, boolean traced, Map<String, Integer> outcomes) {
    this.simulation = simulation;
    this.device = device;
    this.traced = traced;
    this.outcomes = outcomes;
    dice = new Dice(simulation.random());
    ledger = new Ledger(simulation);
    timeout = dice.oneIn(2) ? LONG_TIMEOUT : Duration.ofMillis(dice.between(100, 300));
  }

  void build() {
    byte[] secret = dice.oneIn(16) ? new byte[16] : null;
    for (String name : List.of("a", "b", "c").subList(0, dice.oneIn(3) ? 3 : 2)) {
      Machine machine = new Machine(this, name, secret);
      for (Machine other : machines) {
        Duration least = dice.micros(dice.oneIn(2) ? 1 : 20);
        simulation.latency(machine.host, other.host, least, least.plus(dice.micros(10)));
        if (dice.oneIn(2)) {
          simulation.bandwidth(machine.host, other.host, dice.between(100, 2000) * 1_000_000L);
        }
      }
      machines.add(machine);
    }
  }

  int nextNumber() {
    return numbers++;
  }

  /** Counts how something ended, to show what a campaign has reached. */
  void count(String outcome) {
    outcomes.merge(outcome, 1, Integer::sum);
  }

  List<Machine> others(Machine machine) {
    return machines.stream().filter(other -> !other.equals(machine)).toList();
  }

  /** Keeps {@code resume} for {@link #endStalls}, or returns false if that is past. */
  boolean stall(Runnable resume) {
    return stalled != null && stalled.add(resume);
  }

  void endStalls() {
    List<Runnable> waiting = stalled;
    stalled = null;
    waiting.forEach(Runnable::run);
  }
}
