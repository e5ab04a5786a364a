package io.sluice.perf.doctor;

import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.bench.Payloads;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** Moves bytes to and from {@code sluice serve}, and compares every one. Each method blocks. */
record Traffic(Node node, Connection connection) {
  /** Many packets, yet little enough for a low limit on locked memory. */
  static final int REGION_BYTES = 64 << 10;

  /** The server gives a request's bytes back as they came, whatever encoded them. */
  private static final Route.Call<byte[], byte[]> ECHO =
      Route.call(Bench.call(new Payloads()).name(), Codec.bytes(), Codec.bytes());

  /** Bytes arrived, but not the right ones. */
  static final class Corrupted extends RuntimeException {
    private static final long serialVersionUID = 1;

    Corrupted(long offset) {
      super("The bytes came back changed, from offset " + Formats.count(offset) + ".");
    }
  }

  void echo(int size) {
    byte[] sent = pattern(size);
    compare(sent, MemorySegment.ofArray(Nodes.await(connection.call(ECHO, sent))));
  }

  /** The server lends zeroed memory, which must replace every byte of a pattern here. */
  void read() {
    try (Region local = patterned()) {
      withServerMemory(remote -> connection.read(remote, 0, local));
      compare(new byte[REGION_BYTES], local.segment());
    }
  }

  /** No code runs at the server to check a WRITE, so its bytes are read back. */
  void write() {
    try (Region local = patterned()) {
      withServerMemory(
          remote ->
              connection
                  .write(remote, 0, local)
                  .then(Mono.fromRunnable(() -> local.segment().fill((byte) 0)))
                  .then(connection.read(remote, 0, local)));
      compare(pattern(REGION_BYTES), local.segment());
    }
  }

  private void withServerMemory(Function<RemoteRegion, Mono<Void>> use) {
    Nodes.await(
        connection.stream(Bench.REGION, REGION_BYTES)
            .concatMap(remote -> use.apply(remote).thenReturn(remote))
            .next());
  }

  private Region patterned() {
    Region region = node.allocate(REGION_BYTES);
    region.segment().copyFrom(MemorySegment.ofArray(pattern(REGION_BYTES)));
    return region;
  }

  private static byte[] pattern(int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(size).nextBytes(bytes);
    return bytes;
  }

  private static void compare(byte[] expected, MemorySegment actual) {
    long offset = actual.mismatch(MemorySegment.ofArray(expected));
    if (offset >= 0) {
      throw new Corrupted(offset);
    }
  }
}
