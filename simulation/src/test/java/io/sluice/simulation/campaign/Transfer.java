package io.sluice.simulation.campaign;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.Exposure;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.SluiceException;
import io.sluice.verbs.Feature;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One one-sided operation, on regions of its own. Either region may be taken back at any moment,
 * and is then overwritten, so that a late access shows.
 */
final class Transfer {
  private static final int PIECES = 20;

  private final Operation operation;
  private final Dice dice;
  private final Pipe pipe;
  private final Pipe.End from;
  private final Pipe.End owner;
  private final MemorySegment bytes;
  private final int offset;
  private Region target;
  private Exposure exposure;
  private boolean takenBack;

  private Transfer(Operation operation, Pipe pipe, Pipe.End from, Pipe.End owner) {
    this.operation = operation;
    this.pipe = pipe;
    this.from = from;
    this.owner = owner;
    dice = operation.dice;
    // Some take several packets, and a few several work requests.
    boolean huge = dice.oneIn(400) && operation.world.timeout.equals(World.LONG_TIMEOUT);
    bytes = Noise.some(dice, dice.between(1, huge ? 3 << 20 : dice.oneIn(12) ? 50_000 : 600));
    offset = Long.BYTES * dice.between(0, 3);
  }

  static void start(Operation operation, Pipe pipe, Pipe.End from, Pipe.End owner) {
    Transfer transfer = new Transfer(operation, pipe, from, owner);
    transfer.on(owner, Duration.ZERO, transfer::expose);
  }

  /** Allocating and exposing throw where the rest signals an error. */
  private void on(Pipe.End end, Duration delay, Runnable step) {
    end.life()
        .later(
            delay,
            () -> {
              try {
                step.run();
              } catch (SluiceException e) {
                operation.checkExcused(operation, e);
              }
            });
  }

  private Region newRegion(Life life, long size) {
    if (dice.oneIn(4) && size < 1000) {
      MemorySegment lent = Arena.ofAuto().allocate(size, Long.BYTES);
      Region region = life.node.register(lent);
      region.onClose().subscribe(null, null, () -> reuse(lent));
      return region;
    }
    return life.node.allocate(size);
  }

  private void reuse(MemorySegment memory) {
    operation.ledger.require(
        !operation.world.simulation.network().canReach(memory),
        Invariant.NO_REUSE_IN_REACH,
        operation,
        "gave memory back that a NIC can reach");
    if (memory.scope().isAlive()) {
      memory.fill(Noise.REUSED);
    }
  }

  private void expose() {
    boolean atomic = dice.oneIn(8);
    if (atomic && !operation.world.device.has(Feature.ATOMICS)) {
      operation.excuses.allow(ErrorCode.UNSUPPORTED);
    }
    boolean reads = !atomic && dice.oneIn(2);
    target = newRegion(owner.life(), offset + Math.max(bytes.byteSize(), Long.BYTES));
    if (reads) {
      remoteBytes().copyFrom(bytes);
    }
    Access right = atomic ? Access.REMOTE_ATOMIC : reads ? Access.REMOTE_READ : Access.REMOTE_WRITE;
    exposure = owner.connection().expose(target, right);
    on(from, dice.micros(10), atomic ? this::add : reads ? this::read : this::write);
    if (operation.twist(12)) {
      on(owner, dice.micros(60), () -> takeBack(false));
    }
  }

  private MemorySegment remoteBytes() {
    return target.segment().asSlice(offset, bytes.byteSize());
  }

  /** Unless the access is known to be over, this may cost the connection. */
  private void takeBack(boolean accessIsOver) {
    if (takenBack) {
      return;
    }
    takenBack = true;
    if (!accessIsOver) {
      pipe.spoil();
      pipe.excuses.allow(ErrorCode.ACCESS_DENIED);
    }
    if (dice.oneIn(2)) {
      Closes.shutDown(operation.world, owner.life(), target, Duration.ZERO);
    } else {
      new Watch<Void>(operation, owner.life(), "revoke")
          .completed(() -> reuse(target.segment()))
          .of(exposure.revoke());
    }
  }

  private void read() {
    if (operation.twist(6)) {
      readIntoSlice();
      return;
    }
    Region local = newRegion(from.life(), bytes.byteSize());
    Connection connection = from.connection();
    Consumer<Region> check = part -> checkArrived(local.segment(), local, part);
    if (dice.oneIn(4)) {
      inPieces("read in pieces", local, check)
          .of(connection.readInPieces(exposure.remote(), offset, local, pieceBytes()));
    } else {
      whole("read", local, check).of(connection.read(exposure.remote(), offset, local));
    }
  }

  /** Reuses the slice as soon as its shutdown allows, which a cancel makes early. */
  private void readIntoSlice() {
    Life life = from.life();
    Region pool = newRegion(life, bytes.byteSize() + 1);
    Region slice = pool.slice(1, bytes.byteSize());
    Watch<Void> read = new Watch<>(operation, life, "read into a slice");
    read.impatient()
        .over(
            () ->
                new Watch<Void>(operation, life, "slice's shutdown")
                    .completed(() -> reuseSlice(pool, slice.segment()))
                    .of(slice.shutdown(Duration.ZERO)))
        .of(from.connection().read(exposure.remote(), offset, slice));
  }

  private void reuseSlice(Region pool, MemorySegment memory) {
    if (!memory.scope().isAlive()) {
      return;
    }
    memory.fill(Noise.REUSED);
    on(
        from,
        dice.micros(200),
        () -> {
          operation.ledger.require(
              !memory.scope().isAlive() || memory.get(ValueLayout.JAVA_BYTE, 0) == Noise.REUSED,
              Invariant.NO_REUSE_IN_REACH,
              operation,
              "had a read land in a slice that it had shut down");
          Closes.shutDown(operation.world, from.life(), pool, Duration.ZERO);
        });
  }

  private void write() {
    Region local = newRegion(from.life(), bytes.byteSize());
    local.segment().copyFrom(bytes);
    Connection connection = from.connection();
    RemoteRegion remote = exposure.remote();
    Consumer<Region> check =
        part -> {
          operation.ledger.require(
              !part.equals(local)
                  || !from.life().machine.unconfirmedWrites.containsKey(remote.key()),
              Invariant.COMPLETE_MEANS_DONE,
              operation,
              "was reported done, but on iWARP only a READ behind it shows that");
          if (!takenBack && !owner.life().closing) {
            checkArrived(remoteBytes(), local, part);
          }
        };
    if (dice.oneIn(4)) {
      inPieces("write in pieces", local, check)
          .of(connection.writeInPieces(remote, offset, local, pieceBytes()));
    } else if (dice.oneIn(3)) {
      pipe.notified.add(() -> check.accept(local));
      whole("write and notify", local, check)
          .of(connection.writeAndNotify(remote, offset, local, pipe.notified.size() - 1));
    } else {
      whole("write", local, check).of(connection.write(remote, offset, local));
    }
  }

  private int pieceBytes() {
    return Math.ceilDiv((int) bytes.byteSize(), dice.between(1, PIECES));
  }

  private void checkArrived(MemorySegment destination, Region local, Region part) {
    long at = part.segment().address() - local.segment().address();
    operation.ledger.require(
        !destination.scope().isAlive()
            || destination.asSlice(at, part.size()).mismatch(bytes.asSlice(at, part.size())) < 0,
        Invariant.COMPLETE_MEANS_DONE,
        operation,
        "was reported done, but its bytes are not in place");
  }

  private Watch<Void> whole(String name, Region local, Consumer<Region> check) {
    return this.<Void>watch(name, local, () -> check.accept(local)).impatient();
  }

  private Watch<Region> inPieces(String name, Region local, Consumer<Region> check) {
    return this.<Region>watch(name, local, () -> check.accept(local)).paced(PIECES).next(check);
  }

  /** Closes the local region the moment the subscriber is done, which a cancel makes too early. */
  private <T> Watch<T> watch(String name, Region local, Runnable check) {
    Watch<T> watch = new Watch<>(operation, from.life(), name);
    return watch
        .completed(
            () -> {
              if (!watch.isCancelled()) {
                check.run();
              }
              on(owner, dice.micros(10), () -> takeBack(true));
            })
        .over(
            () -> {
              operation.excuses.allow(ErrorCode.CLOSED);
              Closes.shutDown(operation.world, from.life(), local, Duration.ZERO);
            });
  }

  /** Concurrent adds must each see a different value. */
  private void add() {
    int adds = operation.plain ? 1 : dice.between(1, PIECES);
    Set<Long> seen = new HashSet<>();
    for (int i = 0; i < adds; i++) {
      new Watch<Long>(operation, from.life(), "add")
          .next(
              old ->
                  operation.ledger.require(
                      old >= 0 && old < adds && seen.add(old),
                      Invariant.COMPLETE_MEANS_DONE,
                      operation,
                      "saw a value that no add left"))
          .of(from.connection().fetchAndAdd(exposure.remote(), offset, 1));
    }
  }
}
