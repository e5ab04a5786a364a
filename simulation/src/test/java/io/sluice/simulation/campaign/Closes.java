package io.sluice.simulation.campaign;

import io.sluice.Lifecycle;
import java.time.Duration;
import java.util.List;

/** Closes clients, servers and whole nodes in the middle of their work. */
final class Closes {
  private static final Duration AMPLE_GRACE = Duration.ofHours(1);

  private Closes() {}

  static Duration anyGrace(Dice dice) {
    return dice.oneIn(2) ? Duration.ZERO : dice.oneIn(2) ? dice.micros(200) : AMPLE_GRACE;
  }

  static void shutDown(World world, Life life, Lifecycle closeable, Duration grace) {
    Operation operation = new Operation(world, "close", null);
    operation.due = grace.isZero() ? Ledger.Due.PROMPTLY : Ledger.Due.AFTER_STALLS;
    operation.note(closeable.getClass().getSimpleName() + " with a grace of " + grace);
    new Watch<Void>(operation, life, "shutdown")
        .completed(
            () ->
                world.ledger.require(
                    !grace.equals(AMPLE_GRACE) || oneWaysOf(life, closeable) == 0,
                    Invariant.GRACE_COVERS_WORK,
                    operation,
                    "left a one-way handler at work"))
        .of(closeable.shutdown(grace));
  }

  private static int oneWaysOf(Life life, Lifecycle closeable) {
    return closeable.equals(life.node)
        ? life.oneWays
        : closeable.equals(life.server) ? life.oneWaysOfServer : 0;
  }

  /** A job that makes one call on a new client, and shuts that down at any step of its connect. */
  static void shortJob(World world, Life life) {
    Life.Dialler dialler = life.newDialler(List.of(world.dice.pick(world.others(life.machine))));
    life.diallers.remove(dialler);
    world.calls.makeAny(life, dialler.client(), dialler.excuses());
    life.later(world.dice.micros(80), () -> shutDown(world, life, dialler, anyGrace(world.dice)));
  }

  private static void shutDown(World world, Life life, Life.Dialler dialler, Duration grace) {
    // With time enough, no call that has begun may be lost.
    if (!grace.equals(AMPLE_GRACE)) {
      dialler.excuses().allowClose();
    }
    shutDown(world, life, dialler.client(), grace);
  }

  static void any(World world, Life life) {
    Duration grace = anyGrace(world.dice);
    if (world.dice.oneIn(2) && !life.diallers.isEmpty()) {
      Life.Dialler dialler = world.dice.pick(life.diallers);
      life.diallers.remove(dialler);
      shutDown(world, life, dialler, grace);
    } else {
      serverOrNode(world, life, grace);
    }
  }

  static void serverOrNode(World world, Life life, Duration grace) {
    if (!life.closing) {
      // A connection that is closed while it opens is lost to its peer.
      world.excuses.allowLoss();
      life.closing = true;
      shutDown(world, life, world.dice.oneIn(2) ? life.server : life.node, grace);
    }
  }
}
