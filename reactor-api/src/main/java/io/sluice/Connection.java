package io.sluice;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * A queue pair to another node. It carries one stream of messages each way, any number of calls,
 * and one-sided access. A stream delivers a gap-free prefix in order, then completion or an error.
 */
public interface Connection extends Caller, RemoteMemory, Lifecycle {
  /**
   * Sends a source's messages as the peer requests them, and completes when its subscriber has been
   * given them all. Sends may follow one another, but not overlap. If the peer cancels, this fails
   * with {@link ErrorCode#CANCELLED}. If the source fails or this is cancelled, so does the peer's
   * {@link #receive}. The source is subscribed to on the poller.
   */
  <T> Mono<Void> send(Publisher<? extends T> source, Codec<T> codec);

  /**
   * The peer's messages, for one subscriber. Its demand is what lets the peer send, so request in
   * the thousands for speed.
   */
  <T> Flux<T> receive(Codec<T> codec);

  /** Sends {@code source} and then closes the output, while receiving. */
  <T> Flux<T> exchange(Publisher<? extends T> source, Codec<T> codec);

  /** Completes the peer's {@link #receive}. Nothing can be sent afterwards. */
  Mono<Void> closeOutput();

  /**
   * Writes, and has the peer's {@link #notifications} emit {@code value} once the bytes are in
   * place. Completes when they are and the peer has requested the notification.
   */
  Mono<Void> writeAndNotify(RemoteRegion remote, long offset, Region from, int value);

  /** The values of the peer's {@link #writeAndNotify}, in order, for one subscriber. */
  Flux<Integer> notifications();

  /** The peer's address. On {@code shm} and {@code sim}, that is the listener's at both ends. */
  String peerAddress();

  /**
   * This end's address, which says which card it is on. On {@code shm} and {@code sim}, the
   * listener's.
   */
  String localAddress();

  /** This connection's counters, which stay readable after it closes. */
  Counters counters();

  /**
   * Runs tasks on this connection's poller, where sending crosses no thread. A task that schedules
   * itself again runs once per turn of the poller, and is not allocated anew.
   */
  Scheduler scheduler();
}
