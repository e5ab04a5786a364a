package io.sluice.simulation.campaign;

import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.Server;
import io.sluice.SluiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One connection, with a stream each way, and transfers, calls back and closes on top. */
final class Pipe {
  /** One end, once it is open. */
  record End(Life life, Connection connection) {}

  final World world;
  final Excuses excuses;
  final List<Runnable> notified = new ArrayList<>();
  private final Dice dice;
  private final Operation streams;
  private final Flow there;
  private final Flow back;
  private final Sinks.Empty<Void> handler = Sinks.empty();
  private End initiator;
  private End acceptor;
  private boolean spoilt;

  private Pipe(World world) {
    this.world = world;
    dice = world.dice;
    excuses = new Excuses(world.excuses);
    streams = new Operation(world, "pipe", excuses);
    there = Flow.random(streams, true);
    back = Flow.random(streams, true);
  }

  static void open(World world, Life listening) {
    Pipe pipe = new Pipe(world);
    world.pipes.add(pipe);
    pipe.listen(listening);
  }

  private void listen(Life life) {
    String address = "sim://pipe-" + world.nextNumber();
    new Watch<Server>(streams, life, "listen")
        .next(
            server -> {
              life.opened.add(server);
              Life peer = dice.pick(world.others(life.machine)).life;
              peer.soon(() -> connect(peer, address));
            })
        .of(
            life.node.listen(
                address,
                connection -> {
                  acceptor = new End(life, connection);
                  onOpen(acceptor, back, there);
                  return handler.asMono();
                }));
  }

  private void connect(Life life, String address) {
    Watch<Connection> watch = new Watch<>(streams, life, "connect");
    watch
        .impatient()
        .next(
            connection -> {
              life.opened.add(connection);
              initiator = new End(life, connection);
              onOpen(initiator, there, back);
            })
        .over(
            () -> {
              if (initiator == null) {
                spoil();
              }
            })
        .of(life.node.connect(address, life.machine.service));
  }

  /** Something was done that may cost the connection. */
  void spoil() {
    spoilt = true;
    excuses.allowLoss();
  }

  private void onOpen(End end, Flow out, Flow in) {
    Operation lasting = new Operation(world, "end of " + streams + ",", excuses);
    lasting.due = Ledger.Due.AT_CLOSE;
    new Watch<Void>(lasting, end.life(), "connection")
        .over(() -> spoilt = true)
        .of(end.connection().onClose());
    new Watch<Integer>(lasting, end.life(), "notifications")
        .next(index -> notified.get(index).run())
        .of(end.connection().notifications());
    onEitherThread(end, 30, () -> talk(end, out, in));
    if (initiator != null && acceptor != null) {
      for (int left = dice.between(0, 5); left > 0; left--) {
        End from = dice.oneIn(2) ? initiator : acceptor;
        onEitherThread(from, 150, () -> act(from));
      }
    }
  }

  private void onEitherThread(End end, int withinMicros, Runnable action) {
    end.life()
        .later(
            dice.micros(withinMicros),
            () -> {
              if (dice.oneIn(2) || end.life().closing) {
                action.run();
              } else {
                end.life().on(end.connection().scheduler(), Duration.ZERO, action);
              }
            });
  }

  private void talk(End end, Flow out, Flow in) {
    Life life = end.life();
    Connection connection = end.connection();
    Watch<Payload> reader = in.reader(life, "receive");
    if (dice.oneIn(3)) {
      reader.of(connection.exchange(out.source(life), Payload.CODEC));
      return;
    }
    life.later(dice.micros(20), () -> reader.of(connection.receive(Payload.CODEC)));
    int split = dice.between(0, out.count);
    Mono<Void> sends =
        split == out.count
            ? send(end, out, 0, split)
            : send(end, out, 0, split).then(send(end, out, split, out.count));
    // A cancel between two sends leaves the output open, and the peer waiting.
    new Watch<Void>(streams, life, "send")
        .impatient()
        .over(() -> life.soon(() -> endOutput(end, out)))
        .of(sends);
  }

  /** Closes the output if all was sent; otherwise fails it, unless that is done already. */
  private void endOutput(End end, Flow out) {
    Connection connection = end.connection();
    Operation ending = new Operation(world, "ending of " + streams + ",", streams.excuses);
    Mono<Void> last = connection.closeOutput();
    if (out.received() < out.count || out.ending != Flow.Ending.COMPLETE) {
      streams.excuses.allow(ErrorCode.APPLICATION, ErrorCode.CANCELLED);
      last = connection.send(Mono.error(SluiceException.application(2, "Gave up.")), Payload.CODEC);
    }
    new Watch<Void>(ending, end.life(), "output's end").of(last);
  }

  private Mono<Void> send(End end, Flow flow, int from, int to) {
    return end.connection()
        .send(flow.source(end.life(), from, to), Payload.CODEC)
        .doOnSuccess(
            _ ->
                world.ledger.require(
                    flow.received() >= to,
                    Invariant.COMPLETE_MEANS_DONE,
                    flow,
                    "were reported sent before they arrived"));
  }

  private End peerOf(End end) {
    return end.equals(initiator) ? acceptor : initiator;
  }

  private void act(End from) {
    if (dice.oneIn(10)) {
      close(from);
    } else if (from.equals(acceptor) && dice.oneIn(3)) {
      world.calls.makeAny(from.life(), from.connection(), excuses);
    } else {
      Transfer.start(new Operation(world, "transfer", excuses), this, from, peerOf(from));
    }
  }

  private void close(End end) {
    spoilt = true;
    excuses.allowClose();
    if (end.equals(acceptor) && dice.oneIn(3)) {
      excuses.allow(ErrorCode.HANDLER_FAILED);
      handler.tryEmitError(new IllegalStateException("The handler is meant to fail."));
    } else {
      Closes.shutDown(world, end.life(), end.connection(), Closes.anyGrace(dice));
    }
    if (dice.oneIn(3)) {
      End peer = peerOf(end);
      peer.life().later(dice.micros(20), () -> close(peer));
    }
  }

  /** If it has survived, it must still carry a stream and a transfer. */
  void probe() {
    if (!spoilt && initiator != null && acceptor != null) {
      world.calls.new Call(Operation.probe(world), acceptor.life(), acceptor.connection()).stream();
      Transfer.start(Operation.probe(world), this, initiator, acceptor);
    }
  }
}
