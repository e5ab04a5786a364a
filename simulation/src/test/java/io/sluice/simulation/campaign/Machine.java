package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.simulation.Host;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.WorkRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A host with small, odd settings, which serves the calls of a run. */
final class Machine {
  final Host host;
  final Service service;
  final int maxStreams;

  /** The keys that it has written through on iWARP with no READ behind, and on which queue pair. */
  final Map<Integer, Integer> unconfirmedWrites = new HashMap<>();

  Life life;
  private final World world;
  private final String name;
  private Server server;

  Machine(World world, String name, byte[] secret) {
    this.world = world;
    this.name = name;
    Dice dice = world.dice;
    maxStreams = dice.oneIn(6) ? dice.between(1, 3) : 64;
    int maxTransfers = dice.oneIn(8) ? dice.between(1, 3) : 256;
    world.hasFewStreams |= maxStreams < 64;
    if (maxTransfers < 256) {
      world.excuses.allow(ErrorCode.LIMIT_REACHED);
    }
    Settings.Builder settings =
        Settings.builder()
            .pollers(dice.oneIn(4) ? 2 : 1)
            .slotBytes(dice.oneIn(2) ? dice.between(256, 270) : dice.between(256, 2000))
            .depth(dice.oneIn(4) ? dice.between(2, 9) : dice.between(2, 4))
            .maxMessageBytes(dice.between(Payload.MAX_BYTES + Long.BYTES, 3000))
            .maxStreams(maxStreams)
            .maxTransfers(maxTransfers)
            .peerTimeout(world.timeout.plus(dice.upTo(world.timeout.dividedBy(4))))
            .connectTimeout(world.timeout)
            .closeTimeout(world.timeout.dividedBy(2))
            .reconnectBackoff(Duration.ofMillis(1), Duration.ofMillis(8));
    if (secret != null) {
      settings.secret(secret);
    }
    service = world.calls.service(this);
    host =
        world.simulation.host(
            name,
            settings.build(),
            node -> node.serve(address(), service).doOnNext(listening -> server = listening));
    life = new Life(world, this, server);
    if (world.device.linkLayer() == LinkLayer.IWARP) {
      host.device().onPost(this::followWrites);
    }
  }

  /** Real iWARP completes a WRITE once it is sent, where the simulated NIC waits for the peer. */
  private void followWrites(WorkRequest request, int queuePair) {
    if (request instanceof SendRequest send) {
      switch (send.operation()) {
        case WRITE -> unconfirmedWrites.put(send.remoteKey(), queuePair);
        case READ -> unconfirmedWrites.values().removeIf(number -> number == queuePair);
        default -> {}
      }
    }
  }

  String address() {
    return "sim://" + name;
  }

  void restart() {
    host.restart();
    life = new Life(world, this, server);
  }
}
