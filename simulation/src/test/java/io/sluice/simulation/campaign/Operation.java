package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import java.util.function.BooleanSupplier;

/** One thing that a run does: the errors that it may end with, and by when it must end. */
final class Operation {
  final World world;
  final Dice dice;
  final Ledger ledger;
  final Excuses excuses;
  Ledger.Due due = Ledger.Due.PROMPTLY;

  /** Whether it is left alone: not cancelled, failed or stalled. */
  boolean plain;

  /** What an error with no cause breaks. */
  Invariant onError = Invariant.ERRORS_HAVE_CAUSES;

  private final String name;
  private boolean hasThrown;

  Operation(World world, String kind, Excuses wider) {
    this.world = world;
    dice = world.dice;
    ledger = world.ledger;
    excuses = new Excuses(wider);
    name = kind + " " + world.nextNumber();
  }

  /** Work that comes after the faults, and so has no excuse. */
  static Operation probe(World world) {
    Operation probe = new Operation(world, "probe", null);
    probe.plain = true;
    probe.onError = Invariant.PROGRESS_RESUMES;
    return probe;
  }

  boolean twist(int oneIn) {
    return !plain && dice.oneIn(oneIn);
  }

  /** Throws from a callback, which may fail this operation at both ends and must harm no other. */
  RuntimeException throwAnything(ErrorCode... atThePeer) {
    note("a callback throws");
    hasThrown = true;
    excuses.allow(atThePeer);
    throw Mischief.<RuntimeException>throwAnything(dice);
  }

  void note(Object what) {
    if (world.traced) {
      world.simulation.note(name + ": " + what);
    }
  }

  void checkExcused(Object who, Throwable failure) {
    if (!excuses.cover(failure) && !(hasThrown && Mischief.isPlanted(failure))) {
      String code = failure instanceof SluiceException known ? known.code() + " " : "";
      ledger.fail(onError, who + " failed with " + code + failure, failure);
    }
  }

  /** Expects something of a process, unless it crashes. */
  void expect(Life life, Invariant invariant, Object what, BooleanSupplier isKept) {
    ledger.expect(due, invariant, what, () -> isKept.getAsBoolean() || !life.isUp());
  }

  @Override
  public String toString() {
    return name;
  }
}
