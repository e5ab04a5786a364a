package io.sluice;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A queue pair with no Sluice framing, credits, heartbeats or secret, for peers written against
 * plain verbs. Sending when the peer has no receive posted is retried or fatal, as the fabric
 * decides. On iWARP the connecting side sends first, and a write completes once it is sent.
 */
public interface RawConnection extends RemoteMemory, Lifecycle {
  /**
   * The peer's messages, for one subscriber. Each waits in its receive until requested. Completes
   * when the peer disconnects.
   */
  Flux<RawMessage> receive();

  /** Posts one SEND, and completes when the device does. */
  Mono<Void> send(Region message);

  /** Posts one SEND with an immediate. */
  Mono<Void> send(Region message, int immediate);

  /** Writes with an immediate, which uses up one of the peer's receives. */
  Mono<Void> write(RemoteRegion remote, long offset, Region from, int immediate);

  /** What the peer sent with its connect or accept, zero-padded on InfiniBand and RoCE. */
  byte[] peerPrivateData();

  /** The peer's address. */
  String peerAddress();

  /** This end's address. */
  String localAddress();
}
