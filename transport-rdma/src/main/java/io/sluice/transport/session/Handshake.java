package io.sluice.transport.session;

import static java.util.Objects.requireNonNull;

import io.sluice.transport.Fault;
import io.sluice.transport.Limits;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import org.jspecify.annotations.Nullable;

/** The two hellos of a connection: the terms that they agree on, and the proofs made from them. */
final class Handshake {
  private static final int TICKS_PER_TIMEOUT = 10;
  private static final int FEATURES = Hello.WHOLE_CALLS | Hello.HEADROOM;

  private final Limits limits;
  private final @Nullable Secret secret;
  private Hello local;
  private Hello peer;

  Handshake(Limits limits, @Nullable Secret secret) {
    this.limits = limits;
    this.secret = secret;
    local = hello(FEATURES);
    peer = local;
  }

  private Hello hello(int features) {
    return secret == null ? Hello.of(limits, features, 0, 0) : secret.challenge(limits, features);
  }

  /** Takes the peer's hello from its private data. */
  void meet(byte[] privateData) {
    peer = Hello.decode(privateData);
    if (peer.has(Hello.NEEDS_SECRET) != needsProof()) {
      throw new TransportException(
          Fault.UNAUTHORIZED,
          "Only one end has a shared secret. Give both the same one in their settings.");
    }
  }

  /** The same for the acceptor, whose own hello then keeps only the features that were offered. */
  void answer(byte[] privateData) {
    meet(privateData);
    local = hello(peer.features() & FEATURES);
  }

  Hello local() {
    return local;
  }

  Hello peer() {
    return peer;
  }

  int slotBytes() {
    return Math.min(local.slotBytes(), peer.slotBytes());
  }

  int depth() {
    return Math.min(local.depth(), peer.depth());
  }

  /** The interval of heartbeats. */
  int tickMillis() {
    return Math.min(local.peerTimeoutMillis(), peer.peerTimeoutMillis()) / TICKS_PER_TIMEOUT;
  }

  boolean needsProof() {
    return secret != null;
  }

  byte[] proof(boolean initiator) {
    return requireNonNull(secret).proof(initiator, local, peer);
  }

  boolean isPeersProof(byte[] claimed, boolean initiator) {
    return requireNonNull(secret).isProof(claimed, !initiator, peer, local);
  }

  static TransportException wrongSecret() {
    return new TransportException(
        Fault.UNAUTHORIZED,
        "The two ends have different shared secrets. Give both the same one in their settings.");
  }
}
