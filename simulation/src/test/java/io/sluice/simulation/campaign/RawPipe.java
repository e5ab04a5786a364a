package io.sluice.simulation.campaign;

import io.sluice.RawConnection;
import io.sluice.RawMessage;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.Server;
import io.sluice.SluiceException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;

/** One raw connection, whose initiator sends no more messages than have a receive, and leaves. */
final class RawPipe {
  private static final int RECEIVE_BYTES = 300;

  private final World world;
  private final Dice dice;
  private final Operation operation;
  private final List<MemorySegment> messages = new ArrayList<>();
  private final RawOptions options;
  private int sent;
  private int received;

  private RawPipe(World world) {
    this.world = world;
    dice = world.dice;
    operation = new Operation(world, "raw pipe", world.excuses);
    // With no heartbeats, only the NIC's retries or a close tell of a peer that has crashed.
    operation.due = Ledger.Due.AT_CLOSE;
    for (int left = dice.between(1, 8); left > 0; left--) {
      messages.add(Noise.some(dice, dice.between(1, RECEIVE_BYTES)));
    }
    options = RawOptions.receives(messages.size(), RECEIVE_BYTES);
  }

  static void open(World world, Life listening) {
    new RawPipe(world).listen(listening);
  }

  private void listen(Life life) {
    String address = "sim://raw-" + world.nextNumber();
    new Watch<Server>(operation, life, "raw listen")
        .next(
            server -> {
              life.opened.add(server);
              Life peer = dice.pick(world.others(life.machine)).life;
              peer.soon(() -> connect(peer, address));
            })
        .of(life.node.listenRaw(address, options, peer -> read(life, peer)));
  }

  private Mono<Void> read(Life life, RawConnection peer) {
    Operation reading = new Operation(world, "reader of " + operation + ",", operation.excuses);
    reading.due = Ledger.Due.AT_CLOSE;
    new Watch<RawMessage>(reading, life, "raw receive")
        .paced(messages.size())
        .next(this::check)
        .completed(
            () ->
                world.ledger.require(
                    received >= sent, Invariant.GAP_FREE, operation, "lacks a sent message"))
        .of(peer.receive());
    return Mono.never();
  }

  private void check(RawMessage message) {
    world.ledger.require(
        received < messages.size()
            && messages.get(received++).mismatch(MemorySegment.ofArray(message.bytes())) < 0,
        Invariant.GAP_FREE,
        operation,
        "got a message changed, or out of order");
  }

  private void connect(Life life, String address) {
    new Watch<RawConnection>(operation, life, "raw connect")
        .impatient()
        .next(
            connection -> {
              life.opened.add(connection);
              life.soon(() -> sendNext(life, connection));
            })
        .of(life.node.connectRaw(address, options));
  }

  private void sendNext(Life life, RawConnection connection) {
    if (sent == messages.size()) {
      Closes.shutDown(world, life, connection, Closes.anyGrace(dice));
      return;
    }
    Region region;
    try {
      region = life.node.allocate(messages.get(sent).byteSize());
    } catch (SluiceException closed) {
      operation.checkExcused(operation, closed);
      return;
    }
    region.segment().copyFrom(messages.get(sent));
    new Watch<Void>(operation, life, "raw send")
        .completed(
            () -> {
              sent++;
              life.later(dice.micros(10), () -> sendNext(life, connection));
            })
        .over(() -> Closes.shutDown(world, life, region, Duration.ZERO))
        .of(connection.send(region));
  }
}
