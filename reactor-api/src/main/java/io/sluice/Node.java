package io.sluice;

import io.sluice.internal.node.DefaultNode;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/**
 * One participant: it listens, connects, and owns the pollers and memory that this takes.
 *
 * <p>The address alone picks the device: {@code rdma://host:port}, {@code shm://name}, {@code
 * tcp://host:port} or {@code sim://name}.
 */
public interface Node extends Lifecycle {
  /** A node with the default settings. It starts no thread until it listens or connects. */
  static Node create() {
    return create(Settings.builder().build());
  }

  /** A node with the given settings. */
  static Node create(Settings settings) {
    return DefaultNode.threaded(settings);
  }

  /**
   * Listens, and gives each connection to {@code handler}. When the handler's publisher ends, so
   * does the connection: the peer's {@code receive} completes, or fails if the handler failed.
   */
  Mono<Server> listen(String address, Function<? super Connection, ? extends Publisher<?>> handler);

  /** Listens, and answers calls with {@code service}. */
  Mono<Server> serve(String address, Service service);

  /** Opens a connection. */
  Mono<Connection> connect(String address);

  /** Opens a connection on which the peer may call {@code callbacks}. */
  Mono<Connection> connect(String address, Service callbacks);

  /**
   * A client that connects when first called, reconnects, and spreads calls over the healthy
   * addresses.
   */
  Client client(String... addresses);

  /** A client whose servers may call {@code callbacks}. */
  Client client(Service callbacks, String... addresses);

  /** A client with a standby order, addresses that change, or other rules for waiting. */
  Client client(ClientSettings settings);

  /** Listens for peers that speak plain verbs. A connection ends with its handler's publisher. */
  Mono<Server> listenRaw(
      String address,
      RawOptions options,
      Function<? super RawConnection, ? extends Publisher<?>> handler);

  /** Connects to a peer that speaks plain verbs. */
  Mono<RawConnection> connectRaw(String address, RawOptions options);

  /**
   * Allocates zeroed, page-aligned native memory, which is freed when the region or this node
   * closes.
   */
  Region allocate(long bytes);

  /**
   * Lends native memory, such as a mapped file, that every thread may access. Keep it alive until
   * the region has closed.
   */
  Region register(MemorySegment memory);

  /** The sums over all of this node's connections, past and present. */
  Counters counters();

  /** The connections that are open now, raw ones aside. */
  List<Connection> connections();
}
