package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.Lifecycle;
import java.time.Duration;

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
    new Watch<Void>(operation, life, "shutdown").of(closeable.shutdown(grace));
  }

  static void any(World world, Life life) {
    Duration grace = anyGrace(world.dice);
    if (world.dice.oneIn(2) && !life.diallers.isEmpty()) {
      Life.Dialler dialler = world.dice.pick(life.diallers);
      life.diallers.remove(dialler);
      // With time enough, no call that has begun may be lost.
      if (grace.equals(AMPLE_GRACE)) {
        dialler.excuses().allowRefusal(ErrorCode.CLOSED);
      } else {
        dialler.excuses().allowClose();
      }
      shutDown(world, life, dialler.client(), grace);
    } else {
      // A connection that is closed while it opens is lost to its peer.
      world.excuses.allowLoss();
      life.closing = true;
      shutDown(world, life, world.dice.oneIn(2) ? life.server : life.node, grace);
    }
  }
}
