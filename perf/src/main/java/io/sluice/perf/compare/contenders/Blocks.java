package io.sluice.perf.compare.contenders;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import reactor.core.publisher.Mono;

/**
 * One-sided transfers of a block, one at a time. Each is checked by its last 8 bytes, which a
 * second, small transfer carries the other way.
 */
final class Blocks implements Contender.RoundDriver {
  private final Connection connection;
  private final RemoteRegion remote;
  private final Region block;
  private final Region stamp;
  private final long tail;
  private final boolean reads;

  Blocks(Node node, Connection connection, WorkSpec work) {
    this.connection = connection;
    remote = SluiceNode.await(connection.receive(RemoteRegion.codec()).next());
    block = node.allocate(work.size());
    stamp = node.allocate(Long.BYTES);
    tail = block.size() - Long.BYTES;
    reads = work.shape() == WorkSpec.Shape.READ;
  }

  /** The server's part. */
  static Mono<Void> offer(Node node, Connection connection, WorkSpec work) {
    var exposure =
        connection.expose(node.allocate(work.size()), Access.REMOTE_READ, Access.REMOTE_WRITE);
    return connection
        .send(Mono.just(exposure.remote()), RemoteRegion.codec())
        .then(connection.onClose());
  }

  @Override
  public void start(Round round) {
    new CallLoop<>(round, reads ? this::read : this::write, Long::longValue).next();
  }

  private Mono<Long> read(long sequence) {
    stamp.segment().set(JAVA_LONG, 0, sequence);
    return connection
        .write(remote, tail, stamp)
        .and(connection.read(remote, 0, block))
        .then(Mono.fromSupplier(() -> block.segment().get(JAVA_LONG, tail)));
  }

  private Mono<Long> write(long sequence) {
    block.segment().set(JAVA_LONG, tail, sequence);
    return connection
        .write(remote, 0, block)
        .and(connection.read(remote, tail, stamp))
        .then(Mono.fromSupplier(() -> stamp.segment().get(JAVA_LONG, 0)));
  }
}
