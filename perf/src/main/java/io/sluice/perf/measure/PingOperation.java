package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.bench.Payload;
import io.sluice.perf.bench.Payloads;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Nodes;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** What one round trip of {@code ping} is. */
public enum PingOperation {
  /** A message and its echo, on one open stream. */
  ECHO,
  /** A request and its reply, on a new stream each time. */
  CALL,
  /** A one-sided read of the server's memory. */
  READ,
  /** A one-sided write to it. */
  WRITE;

  /** Round trips on one connection. Closing gives back what they use at both ends. */
  record Prepared(Supplier<Mono<?>> call, Disposable resources) {}

  /** Stays under a connection's limits on open calls and transfers. Calls hold their payloads. */
  int maxInFlight(int size) {
    return switch (this) {
      case ECHO -> 1 << 16;
      case CALL -> Math.clamp(Nodes.MAX_MESSAGE_BYTES / size, 1, 512);
      case READ, WRITE -> 512;
    };
  }

  /** May block. */
  Prepared prepare(Node node, Connection connection, int size) {
    return switch (this) {
      case ECHO -> {
        Echo echo = new Echo(connection, size);
        yield new Prepared(() -> echo, echo::close);
      }
      case CALL -> new Prepared(calls(connection, size), Disposables.disposed());
      case READ, WRITE -> oneSided(node, connection, size);
    };
  }

  private static Supplier<Mono<?>> calls(Connection connection, int size) {
    Payloads payloads = new Payloads();
    Route.Call<Payload, Payload> route = Bench.call(payloads);
    long[] next = {0};
    return () -> {
      long sequence = next[0]++;
      return connection
          .call(route, payloads.take(size, sequence))
          .doOnNext(
              reply -> {
                if (!reply.isNumber(sequence) || reply.size() != size) {
                  throw new Failure(
                      "Call " + sequence + " got another's reply. Report this as a bug.");
                }
                payloads.discard(reply);
              });
    };
  }

  private Prepared oneSided(Node node, Connection connection, int size) {
    Sinks.One<RemoteRegion> handle = Sinks.one();
    Disposable loan =
        connection.stream(Bench.REGION, size).subscribe(handle::tryEmitValue, handle::tryEmitError);
    RemoteRegion remote = Nodes.await(handle.asMono());
    Region local = node.allocate(size);

    // No code runs at the server to check a payload, so one goes there and back first.
    byte[] pattern = new byte[size];
    new SplittableRandom(size).nextBytes(pattern);
    local.segment().copyFrom(MemorySegment.ofArray(pattern));
    connection.write(remote, 0, local).block();
    local.segment().fill((byte) 0);
    connection.read(remote, 0, local).block();
    if (local.segment().mismatch(MemorySegment.ofArray(pattern)) >= 0) {
      throw new Failure(
          "The server's memory did not give back what was written. Check the device.");
    }

    Mono<Void> transfer =
        this == READ ? connection.read(remote, 0, local) : connection.write(remote, 0, local);
    return new Prepared(() -> transfer, Disposables.composite(loan, local::close));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
