package io.sluice;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One-sided access, which runs no code at the peer. What can be checked here is refused before it
 * is posted, and the connection goes on; an access that the peer's device refuses ends the
 * connection. After a cancel or a time-out, the device may still use the local region for a while.
 */
public interface RemoteMemory {
  /** Lets this connection's peer, and no other, reach {@code region} with the given rights. */
  Exposure expose(Region region, Access... rights);

  /**
   * Fills {@code into} from the peer's memory, starting {@code offset} bytes into {@code remote}.
   */
  Mono<Void> read(RemoteRegion remote, long offset, Region into);

  /**
   * Copies {@code from} into the peer's memory, and completes once its device has the bytes. To
   * tell its threads, use {@link Connection#writeAndNotify}.
   */
  Mono<Void> write(RemoteRegion remote, long offset, Region from);

  /**
   * Reads in pieces, up to 16 at once but never more than requested, and emits each slice of {@code
   * into} as it fills.
   */
  Flux<Region> readInPieces(RemoteRegion remote, long offset, Region into, int pieceBytes);

  /**
   * Writes in pieces, paced as {@link #readInPieces} is, and emits each slice of {@code from} once
   * the peer's device has it.
   */
  Flux<Region> writeInPieces(RemoteRegion remote, long offset, Region from, int pieceBytes);

  /**
   * Replaces 8 aligned bytes if they hold {@code expected}, and gives what they held. Not atomic
   * against the peer's CPU.
   */
  Mono<Long> compareAndSwap(RemoteRegion remote, long offset, long expected, long update);

  /** Adds to 8 aligned bytes, and gives what they held. Not atomic against the peer's CPU. */
  Mono<Long> fetchAndAdd(RemoteRegion remote, long offset, long addend);
}
