package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.fabrics.SimulatedHost;
import io.sluice.simulation.Host;
import io.sluice.simulation.Simulation;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.time.Duration;
import java.util.List;

/** Plans a run's faults. Brief ones excuse no error at all. */
final class Faults {
  private static final Duration BRIEF = Duration.ofMillis(1);

  /** Beyond the NIC's own retries and its limit on a handshake. */
  private static final Duration OUTAGE = Duration.ofSeconds(15);

  private static final List<Verb> VERBS =
      List.of(
          Verb.ALLOCATE_DOMAIN,
          Verb.REGISTER,
          Verb.CREATE_COMPLETION_QUEUE,
          Verb.CREATE_QUEUE_PAIR,
          Verb.RESOLVE,
          Verb.ADOPT,
          Verb.CONNECT,
          Verb.ACCEPT);
  private static final List<CompletionStatus> STATUSES =
      List.of(
          CompletionStatus.RETRY_EXC_ERR,
          CompletionStatus.LOC_PROT_ERR,
          CompletionStatus.REM_OP_ERR,
          CompletionStatus.FATAL_ERR);

  private final World world;
  private final Dice dice;
  private final Simulation simulation;
  private Duration end = Duration.ZERO;
  private boolean harmful;
  private boolean latent;

  Faults(World world, Duration window) {
    this.world = world;
    dice = world.dice;
    simulation = world.simulation;
    boolean stormy = dice.oneIn(2);
    for (int left = dice.between(stormy ? 1 : 0, 4); left > 0; left--) {
      boolean harms = stormy && !dice.oneIn(3);
      Duration start = dice.upTo(window.plusNanos(100_000));
      Duration length = dice.upTo(harms && !dice.oneIn(3) ? longest() : BRIEF);
      simulation.after(start, () -> begin(harms, length));
      harmful |= harms;
      if (start.plus(length).compareTo(end) > 0) {
        end = start.plus(length);
      }
    }
  }

  private Duration longest() {
    return world.timeout.equals(World.LONG_TIMEOUT) && !dice.oneIn(4)
        ? OUTAGE
        : world.timeout.multipliedBy(2);
  }

  /** When the last fault ends. */
  Duration end() {
    return end;
  }

  boolean areHarmful() {
    return harmful;
  }

  /** How long after the last fault a connection may still die of one. */
  Duration aftermath() {
    // A receive that is to fail does so only once the heartbeats have worked their way to it.
    if (latent) {
      return world.timeout.multipliedBy(3);
    }
    return harmful ? world.timeout.multipliedBy(8).dividedBy(5) : BRIEF;
  }

  private void begin(boolean harms, Duration length) {
    Machine machine = dice.pick(world.machines);
    if (harms) {
      world.excuses.allowLoss();
    }
    simulation.after(length, harms && !dice.oneIn(3) ? breakDown(machine) : holdUp(machine));
  }

  /** Starts a fault that only delays, and returns what ends it. */
  private Runnable holdUp(Machine machine) {
    Host host = machine.host;
    switch (dice.between(0, 4)) {
      case 0 -> {
        Host other = dice.pick(world.others(machine)).host;
        simulation.partition(host, other);
        return () -> simulation.heal(host, other);
      }
      case 1 -> {
        host.pause();
        return host::resume;
      }
      case 2 -> {
        simulation.note("delay the completions of " + host);
        host.device().delayCompletions(dice.micros(100), dice.micros(100));
        return () -> host.delayCompletions(Duration.ZERO);
      }
      case 3 -> {
        simulation.note("withhold the send completions of " + host);
        host.device().withholdSendCompletions();
      }
      default -> {
        simulation.note("withhold the completions of " + host);
        host.device().withholdCompletions();
      }
    }
    return host.device()::releaseCompletions;
  }

  /** Starts a fault that loses something, and returns what ends it. */
  private Runnable breakDown(Machine machine) {
    SimulatedHost device = machine.host.device();
    int kind = dice.between(0, 5);
    if (kind < 2) {
      machine.host.crash();
      return machine::restart;
    }
    if (kind < 4) {
      latent = true;
      device.failRequest(_ -> dice.oneIn(4), dice.pick(STATUSES), 0);
    } else {
      world.excuses.allow(ErrorCode.DEVICE_FAILED);
      Verb verb =
          dice.pick(kind == 4 ? VERBS : List.of(Verb.POST_SEND, Verb.POST_RECEIVE, Verb.POLL));
      device.failCall(verb, dice.between(1, kind == 4 ? 2 : 30), VerbsException.Reason.FAILED);
    }
    return device::forgetPlannedFailures;
  }
}
