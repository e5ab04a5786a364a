package io.sluice.transport;

import java.time.Duration;

/**
 * The sizes and waits of one connection.
 *
 * @param slotBytes the size of one link message
 * @param depth link messages that may be unanswered in each direction
 * @param maxMessageBytes the largest message that this end takes, and so its reassembly memory
 * @param maxStreams streams that each end may have open
 * @param maxTransfers one-sided operations that may be waiting or in flight
 * @param peerTimeout silence after which the peer counts as dead
 * @param connectTimeout time allowed for the handshake
 * @param closeTimeout time allowed for each step of an orderly close
 */
public record Limits(
    int slotBytes,
    int depth,
    int maxMessageBytes,
    int maxStreams,
    int maxTransfers,
    Duration peerTimeout,
    Duration connectTimeout,
    Duration closeTimeout) {

  public static final int MIN_SLOT_BYTES = 256;
  public static final int MAX_SLOT_BYTES = 1 << 20;
  public static final int MIN_DEPTH = 2;

  /** Keeps a link's slots under 2 GiB. */
  public static final int MAX_DEPTH = 512;

  public static final Duration MIN_PEER_TIMEOUT = Duration.ofMillis(100);

  /**
   * A slot holds a 32 KiB message with its headers, and a dozen connections fit 8 MiB of locked
   * memory.
   */
  public static final Limits DEFAULT =
      new Limits(
          36 << 10,
          8,
          16 << 20,
          1024,
          1024,
          Duration.ofSeconds(15),
          Duration.ofSeconds(10),
          Duration.ofSeconds(2));
}
