package io.sluice.simulation.campaign;

import io.sluice.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** What a run still waits for, and the first invariant that it broke. */
final class Ledger {
  /** By when something must have happened. */
  enum Due {
    /** Whatever the stalled subscribers do. */
    PROMPTLY,
    AFTER_STALLS,
    AT_CLOSE
  }

  private record Promise(Invariant invariant, Object what, BooleanSupplier isKept) {}

  private final Simulation simulation;
  private final Map<Due, Queue<Promise>> promises = new EnumMap<>(Due.class);
  private final List<Runnable> lastChecks = new ArrayList<>();
  private AssertionError broken;

  Ledger(Simulation simulation) {
    this.simulation = simulation;
    for (Due due : Due.values()) {
      promises.put(due, new ArrayDeque<>());
    }
  }

  /** Never throws, since Sluice would catch that as a callback's failure. */
  void require(boolean holds, Invariant invariant, Object who, String otherwise) {
    if (!holds) {
      fail(invariant, who + " " + otherwise, null);
    }
  }

  void fail(Invariant invariant, String what, Throwable cause) {
    if (broken == null) {
      broken = new AssertionError(invariant + ": " + what, cause);
    }
  }

  void expect(Due due, Invariant invariant, Object what, BooleanSupplier isKept) {
    promises.get(due).add(new Promise(invariant, what, isKept));
  }

  void checkLast(Runnable check) {
    lastChecks.add(check);
  }

  void run(Duration time) {
    simulation.runUntil(() -> broken != null, time);
    throwIfBroken();
  }

  /** Runs until all that is due by {@code stage} has happened. */
  void settle(Due stage, Duration limit) {
    List<Queue<Promise>> due =
        EnumSet.range(Due.PROMPTLY, stage).stream().map(promises::get).toList();
    if (!simulation.runUntil(() -> broken != null || firstUnkept(due) == null, limit)) {
      Promise unkept = firstUnkept(due);
      fail(unkept.invariant(), "after " + limit + ", still waiting for " + unkept.what(), null);
    }
    throwIfBroken();
  }

  private static Promise firstUnkept(List<Queue<Promise>> due) {
    for (Queue<Promise> queue : due) {
      for (; !queue.isEmpty(); queue.remove()) {
        if (!queue.element().isKept().getAsBoolean()) {
          return queue.element();
        }
      }
    }
    return null;
  }

  void runLastChecks() {
    lastChecks.forEach(Runnable::run);
    throwIfBroken();
  }

  void throwIfBroken() {
    require(
        simulation.network().receiverNotReadyCount() + simulation.network().overrunCount() == 0,
        Invariant.NO_RNR_OR_OVERRUN,
        "a NIC",
        "had no receive posted, or overran a completion queue");
    if (broken != null) {
      throw broken;
    }
  }
}
