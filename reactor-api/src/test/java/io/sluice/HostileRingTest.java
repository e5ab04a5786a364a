package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A peer that corrupts its shm rings loses its connection, whose rings are then unmapped, and a
 * neighbour on the same poller goes on. No time-out here is short enough to be what ends it.
 */
@EnabledOnOs(OS.LINUX)
class HostileRingTest {
  private static final Route.Channel<byte[], byte[]> PIPE =
      Route.channel("pipe", Codec.bytes(), Codec.bytes());

  @TempDir Path directory;

  private final Rig rig = new Rig("shm");
  private final Logs pollerLog = new Logs("io.sluice.poller");
  private final Logs handlerLog = new Logs("io.sluice.handler");
  private Node serving;
  private Node hostile;
  private Connection neighbour;

  private Node node() {
    return rig.node(
        Rig.settings()
            .shmDirectory(directory)
            .pollers(1)
            .depth(32)
            .maxMessageBytes(1 << 20)
            .peerTimeout(Duration.ofHours(1)));
  }

  @BeforeEach
  void serve() {
    serving = node();
    hostile = node();
    await(serving.serve("shm://server", MockPeer.SERVICE));
    neighbour = await(node().connect("shm://server"));
    assertServed(neighbour);
  }

  @AfterEach
  void theNeighbourAloneIsLeft() {
    try (rig;
        pollerLog;
        handlerLog) {
      assertServed(neighbour);
      eventually(() -> serving.connections().size() == 1);
      // Both of the neighbour's ends are in this process.
      eventually(() -> mappedRings() == 2);
      assertThat(pollerLog.at(Level.SEVERE)).isEmpty();
    }
    assertThat(mappedRings()).isZero();
  }

  private static void assertServed(Connection connection) {
    assertThat(await(connection.call(MockPeer.ECHO, "well"))).isEqualTo("well");
  }

  private long mappedRings() {
    try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
      return maps.filter(line -> line.contains(directory.getFileName() + "/.ring-")).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RingTap tap() throws IOException {
    eventually(() -> serving.connections().size() == 1);
    return new RingTap(hostile, directory, "server");
  }

  /** The server's end of the only connection but the neighbour's. */
  private Connection atServer(Connection client) {
    assertServed(client);
    return serving.connections().getLast();
  }

  @ParameterizedTest
  @CsvSource({
    "-1, a ring record of 4294967295 bytes",
    "-2147483648, a ring record of 2147483648 bytes",
    "2147483647, a ring record of 2147483647 bytes",
    "16441, a ring record of 16441 bytes",
    "0, a packet of 0 bytes",
    "7, a packet of 7 bytes"
  })
  void aRecordOfABadLengthEndsTheConnection(int length, String blame) throws IOException {
    try (RingTap tap = tap()) {
      Connection victim = atServer(tap.client);
      tap.freezeClient();

      tap.publish(length);

      assertFails(victim.onClose(), ErrorCode.PROTOCOL_VIOLATION).hasMessageContaining(blame);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-64, Long.MIN_VALUE, 1 << 30, Long.MAX_VALUE})
  void aBadReadPositionEndsTheConnection(long position) throws IOException {
    try (RingTap tap = tap()) {
      tap.client.receive(Codec.bytes()).onErrorComplete().subscribe();
      Connection victim = atServer(tap.client);
      tap.freezeClient();

      tap.toClient.set(JAVA_LONG, 0, position);

      // A writer looks at the position only once it has filled the ring.
      assertFails(
              victim.send(Mono.just(new byte[8000]).repeat(), Codec.bytes()),
              ErrorCode.PROTOCOL_VIOLATION)
          .hasMessageContaining("a ring position");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTruncatedRingFileEndsTheConnection(boolean busy) throws IOException {
    try (RingTap tap = tap()) {
      Connection victim = atServer(tap.client);
      Flux<byte[]> ticks = Mono.just(new byte[8]).repeat();
      if (busy) {
        // Long enough for the code that touches the rings to be compiled.
        await(tap.client.call(MockPeer.ECHO, "warm").repeat(100_000).then());
      }
      tap.client.receive(Codec.bytes()).onErrorComplete().subscribe();
      assertServed(tap.client);
      tap.freezeClient();
      Disposable load = (busy ? neighbour.channel(PIPE, ticks) : Flux.empty()).subscribe();

      tap.file.truncate(0);

      victim.send(ticks, Codec.bytes()).onErrorComplete().subscribe();
      assertFails(victim.onClose(), ErrorCode.PROTOCOL_VIOLATION).hasMessageContaining("truncated");
      load.dispose();
    }
  }

  private interface Spy {
    void see(MemorySegment memory, long end);
  }

  /** A codec of bytes that shows {@code spy} the memory, and where its own part ends, first. */
  private static Codec<byte[]> spiedOn(Spy spy) {
    return new Codec<>() {
      @Override
      public int encode(byte[] message, MemorySegment target, long offset, int room) {
        spy.see(target, offset + room);
        return Codec.bytes().encode(message, target, offset, room);
      }

      @Override
      public byte[] decode(MemorySegment source, long offset, int length) {
        spy.see(source, offset + length);
        return Codec.bytes().decode(source, offset, length);
      }
    };
  }

  @Test
  void aSlotThatChangesWhileItIsDecodedEndsTheConnection() throws IOException {
    try (RingTap tap = tap()) {
      Connection victim = atServer(tap.client);
      Codec<byte[]> overwritten =
          spiedOn(
              (memory, end) -> {
                // A poller that was asleep reads a copy, and a record may end with its message.
                if (memory.isMapped() && end % 64 != 0) {
                  tap.toServer.asSlice(end, Integer.BYTES).fill((byte) -1);
                }
              });
      tap.client
          .send(Mono.just(new byte[100]).repeat(), Codec.bytes())
          .onErrorComplete()
          .subscribe();

      assertFails(victim.receive(overwritten), ErrorCode.PROTOCOL_VIOLATION)
          .hasMessageContaining("wrong length");
    }
  }

  @Test
  void scribblesOnBusyRingsHarmOnlyTheirConnection() throws IOException {
    Random random = new Random(Long.getLong("seed", 1));
    for (int round = 0; round < 20; round++) {
      Ending ending;
      try (RingTap tap = tap()) {
        CompletableFuture<Void> closed = atServer(tap.client).onClose().toFuture();
        ending = Ending.of(Mono.fromFuture(closed));
        byte[] message = new byte[1 << random.nextInt(16)];
        CompletableFuture<Void> flowing = new CompletableFuture<>();
        Flux.merge(
                tap.client.channel(PIPE, Mono.just(message).repeat()),
                tap.client.call(MockPeer.ECHO, "again").repeat())
            .subscribe(_ -> flowing.complete(null), _ -> {});
        await(Mono.fromFuture(flowing));
        for (int scribbles = 0; scribbles < 200_000 && !closed.isDone(); scribbles++) {
          scribble(tap, random, round % 2 == 0);
        }
        assertServed(neighbour);
      }
      // Where the damage only hid a record, it is the hang-up that ends the connection.
      assertThat(ending.only()).isIn(ErrorCode.PROTOCOL_VIOLATION, ErrorCode.CONNECTION_LOST);
    }
  }

  private static void scribble(RingTap tap, Random random, boolean aimed) {
    MemorySegment ring = aimed || random.nextBoolean() ? tap.toServer : tap.toClient;
    long at =
        aimed
            ? tap.recordAtServer() + Long.BYTES + random.nextInt(256)
            : random.nextLong(ring.byteSize());
    ring.set(JAVA_BYTE, at, (byte) random.nextInt());
  }

  @Test
  void noneOfThisNeedsAgronasBoundsChecks() throws IOException, InterruptedException {
    Path log = directory.resolve("child.log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dagrona.disable.bounds.checks=true",
                "-cp",
                System.getProperty("java.class.path"),
                Unchecked.class.getName(),
                Files.createDirectory(directory.resolve("child")).toString())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(child.waitFor(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(child.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      child.destroyForcibly();
    }
  }

  /** Agrona reads its switch once, so these cases need a JVM of their own. */
  static final class Unchecked {
    private Unchecked() {}

    @SuppressWarnings("JUnitMethodInvoked") // This JVM has no test runner.
    static void main(String[] arguments) throws IOException {
      HostileRingTest test = new HostileRingTest();
      test.directory = Path.of(arguments[0]);
      test.serve();
      test.aRecordOfABadLengthEndsTheConnection(Integer.MAX_VALUE, "a ring record");
      test.aRecordOfABadLengthEndsTheConnection(-1, "a ring record");
      test.aBadReadPositionEndsTheConnection(Long.MAX_VALUE);
      test.aSlotThatChangesWhileItIsDecodedEndsTheConnection();
      test.scribblesOnBusyRingsHarmOnlyTheirConnection();
      test.theNeighbourAloneIsLeft();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "encode, connection", "decode, connection", "onNext, connection",
    "encode, node", "decode, node", "onNext, node"
  })
  void ringsOutlastACallbackThatClosesThemAndAreThenUnmapped(String step, String closed) {
    Connection client = await(hostile.connect("shm://server"));
    Lifecycle owner = closed.equals("node") ? hostile : client;
    Runnable close = () -> owner.shutdown(Duration.ZERO).subscribe();
    List<Boolean> mappedAfterClose = new CopyOnWriteArrayList<>();
    Codec<byte[]> closing =
        spiedOn(
            (memory, _) -> {
              close.run();
              mappedAfterClose.add(memory.scope().isAlive());
            });
    Route.Channel<byte[], byte[]> route =
        Route.channel(
            "pipe",
            step.equals("encode") ? closing : Codec.bytes(),
            step.equals("decode") ? closing : Codec.bytes());

    assertFails(
        client
            .channel(route, Mono.just(new byte[100]).repeat())
            .doOnNext(step.equals("onNext") ? _ -> close.run() : _ -> {}),
        ErrorCode.CLOSED);

    await(client.onClose());
    assertThat(mappedAfterClose).doesNotContain(false);
  }
}
