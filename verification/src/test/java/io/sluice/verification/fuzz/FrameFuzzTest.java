package io.sluice.verification.fuzz;

import static io.sluice.WireBytes.CANCEL;
import static io.sluice.WireBytes.CHUNK;
import static io.sluice.WireBytes.COMPLETE;
import static io.sluice.WireBytes.DATA;
import static io.sluice.WireBytes.DEMAND;
import static io.sluice.WireBytes.DRAIN;
import static io.sluice.WireBytes.DRAINED;
import static io.sluice.WireBytes.ERROR;
import static io.sluice.WireBytes.LAST;
import static io.sluice.WireBytes.MARK;
import static io.sluice.WireBytes.OPEN;
import static io.sluice.WireBytes.PADDING;
import static io.sluice.WireBytes.RECEIPT;
import static io.sluice.WireBytes.REQUEST;
import static io.sluice.WireBytes.SKIPPABLE;
import static io.sluice.WireBytes.TYPE;
import static io.sluice.WireBytes.frame;
import static io.sluice.WireBytes.message;
import static io.sluice.WireBytes.open;
import static io.sluice.WireBytes.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.MockPeer;
import io.sluice.RawConnection;
import io.sluice.Region;
import io.sluice.Route;
import io.sluice.SteppedNetwork;
import io.sluice.WireBytes;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** Any link messages, frames and call headers, at a connection with every kind of stream open. */
class FrameFuzzTest {
  private static final Victim VICTIM = new Victim();
  private static final Route.Channel<byte[], byte[]> PIPE =
      Route.channel("pipe", Codec.bytes(), Codec.bytes());

  private static byte[] data(Object... frames) {
    return message(1, 0, frames);
  }

  static Stream<byte[]> seeds() {
    return Stream.of(
        Pieces.join(
            data(request(2, 2, "echo", "hi"), frame(PADDING | SKIPPABLE, 2, "any")),
            data(request(4, 1, "note", "x"), request(6, 3, "zeros", 100))),
        Pieces.join(data(open(2, 2, "echo"), frame(LAST, 2, "hi"), frame(LAST, 3, "reply"))),
        Pieces.join(data(frame(REQUEST, 2, 1L, (short) 200, "short"))),
        Pieces.join(data(open(2, 2, "echo"), frame(DATA, 2, "hi"), frame(COMPLETE, 2))),
        Pieces.join(
            data(open(2, 1, "note"), frame(CHUNK, 2, 3, 0, "ab")),
            data(frame(CHUNK, 2, 3, 2, "c"))),
        Pieces.join(
            data(open(2, 3, "zeros"), frame(DATA, 2, 16_000)),
            message(2, 5),
            data(frame(CANCEL, 2, 0L))),
        Pieces.join(
            data(open(2, 4, "pipe")),
            data(frame(DATA, 2, "x"), frame(ERROR, 2, (short) 4, 7, "no"))),
        Pieces.join(
            data(
                frame(
                    OPEN, 2, 1L, (byte) 1, (byte) 2, (byte) 5, "never", 9L, (short) 1, (short) 1,
                    "k", (short) 1, "v"))),
        Pieces.join(
            data(frame(TYPE | SKIPPABLE, 0, "int64"), frame(TYPE | SKIPPABLE, 3, "A\nA;record")),
            data(
                frame(
                    OPEN, 2, 1L, (byte) 1, (byte) 2, (byte) 4, "echo", 0L, (short) 0, (byte) 1,
                    (short) 4, "utf8", (short) 5, "int64"))),
        Pieces.join(
            data(frame(DEMAND, 0, 9L)),
            data(frame(DATA, 0, "x"), frame(MARK, 0), frame(DATA, 1, 7), frame(COMPLETE, 0)),
            data(frame(RECEIPT, 0))),
        Pieces.join(
            data(
                frame(DATA, 3, "reply"),
                frame(DEMAND, 5, 2L),
                frame(DATA, 5, "x"),
                frame(COMPLETE, 5))),
        Pieces.join(
            data(frame(DRAIN, 0), frame(DRAINED, 0)), message(3, 1), message(5, 1), message(6, 0)));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void messages(byte[] input) {
    play(input, 0);
    play(input, WireBytes.WHOLE_CALLS);
  }

  private static void play(byte[] input, int features) {
    SteppedNetwork network = VICTIM.network;
    RawConnection peer =
        network.await(
            VICTIM.strangers.connectRaw(
                Victim.ADDRESS, MockPeer.saying(WireBytes.hello(1, features))));
    peer.receive().onErrorComplete().subscribe();
    send(peer, message(2, WireBytes.DEPTH));
    Connection connection = VICTIM.node.connections().getLast();
    CompletableFuture<Void> everyStream =
        Flux.just(
                connection.send(connection.receive(Codec.bytes()), Codec.bytes()),
                connection.notifications(),
                connection.call(MockPeer.ECHO, "hi"),
                connection.channel(PIPE, Flux.just(new byte[1], new byte[9000])),
                connection.onClose())
            .flatMap(stream -> Flux.from(stream).doOnError(FrameFuzzTest::expect).onErrorComplete())
            .then()
            .toFuture();

    for (byte[] message : Pieces.split(input)) {
      send(peer, message);
      assertThat(connection.counters().get(Counter.STAGING_BYTES))
          .isLessThanOrEqualTo(2 * Victim.MAX_MESSAGE_BYTES);
      assertThat(connection.counters().get(Counter.OPEN_STREAMS)).isLessThanOrEqualTo(8);
    }

    network.await(peer.shutdown(Duration.ZERO));
    assertThat(everyStream).isCompleted();
    assertThat(connection.counters().get(Counter.OPEN_STREAMS)).isZero();
    VICTIM.assertUnharmed();
  }

  /** An ERROR frame may carry any code, but only a failure made here has a cause. */
  private static void expect(Throwable failure) {
    if (failure.getCause() != null) {
      VICTIM.expect(failure);
    }
  }

  private static void send(RawConnection peer, byte[] message) {
    Region slot = VICTIM.outgoing.slice(0, message.length);
    slot.segment().copyFrom(MemorySegment.ofArray(message));
    VICTIM.network.await(peer.send(slot).onErrorComplete());
  }

  @AfterAll
  static void close() {
    VICTIM.close();
  }
}
