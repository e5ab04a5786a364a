package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.WireBytes.CANCEL;
import static io.sluice.WireBytes.CHUNK;
import static io.sluice.WireBytes.COMPLETE;
import static io.sluice.WireBytes.DATA;
import static io.sluice.WireBytes.DEMAND;
import static io.sluice.WireBytes.DRAINED;
import static io.sluice.WireBytes.ERROR;
import static io.sluice.WireBytes.LAST;
import static io.sluice.WireBytes.OPEN;
import static io.sluice.WireBytes.REQUEST;
import static io.sluice.WireBytes.bytes;
import static io.sluice.WireBytes.frame;
import static io.sluice.WireBytes.message;
import static io.sluice.WireBytes.open;
import static io.sluice.WireBytes.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A peer that lies loses its connection, leaves nothing behind, and harms no neighbour on the same
 * poller. No time-out here is short enough to be what ends it.
 */
class LyingPeerTest {
  private static final int MAX_MESSAGE_BYTES = 1 << 20;
  private static final int MAX_STREAMS = 16;

  private final Rig rig = new Rig("shm");
  private final Node serving = rig.node(limits().peerTimeout(Duration.ofHours(1)));
  private final Server server = await(serving.serve(rig.freshAddress(), MockPeer.SERVICE));
  private final Node others = rig.node();
  private final Connection neighbour = await(others.connect(server.address()));
  private final long pinnedForNeighbour = serving.counters().get(Counter.PINNED_BYTES);

  private static Settings.Builder limits() {
    return Rig.settings().maxMessageBytes(MAX_MESSAGE_BYTES).maxStreams(MAX_STREAMS);
  }

  @AfterEach
  void theLiarIsGoneAndItsNeighbourIsServed() {
    try (rig) {
      assertThat(await(neighbour.call(MockPeer.ECHO, "well"))).isEqualTo("well");
      eventually(() -> serving.connections().size() == 1);
      eventually(() -> serving.counters().get(Counter.PINNED_BYTES) == pinnedForNeighbour);
      eventually(() -> serving.counters().get(Counter.OPEN_STREAMS) == 0);
      assertThat(serving.counters().get(Counter.STAGING_BYTES)).isZero();
    }
  }

  private static Arguments lie(String name, String blame, Object... frames) {
    return argumentSet(name, message(1, 0, frames), blame);
  }

  static Stream<Arguments> lies() {
    String malformed = "wrong length, count or stream";
    String broken = "does not continue";
    byte[] call = open(2, 2, "never");
    byte[] begun = bytes(call, frame(CHUNK, 2, 6, 0, "abc"));
    return Stream.of(
        argumentSet("an empty message", new byte[0], "shorter than its header"),
        argumentSet("half a link header", new byte[2], "shorter than its header"),
        argumentSet("an unknown link message", message(99, 0), "kind 99"),
        argumentSet("CLOSED before CLOSE", message(6, 0), "out of turn"),
        argumentSet("GOAWAY from the initiator", message(4, 0), "out of turn"),
        argumentSet("a credit too many", message(2, 1), "returned 1 credits"),
        argumentSet("65,535 credits", message(1, 0xffff), "returned 65535 credits"),
        lie("half a frame header", malformed, (short) DATA),
        lie("half a stream id", malformed, COMPLETE, 0),
        lie("a frame longer than its message", malformed, DATA | (0xffffff << 8), 0L, "x"),
        lie("the same stream as no stream", malformed, COMPLETE | 0x80),
        lie("a negative stream", malformed, frame(COMPLETE, -2)),
        lie("a short demand", malformed, frame(DEMAND, 0, 1)),
        lie("a negative demand", malformed, frame(DEMAND, 0, -1L)),
        lie("a short cancel", malformed, frame(CANCEL, 0)),
        lie("a short error", malformed, frame(ERROR, 0, (byte) 1)),
        lie("a short open", malformed, frame(OPEN, 2, 1L)),
        lie("an unknown frame", "unknown type 63", frame(63, 0)),
        lie("a REQUEST without its feature", "unknown type 12", request(2, 2, "echo", "hi")),
        lie("a LAST without its feature", "unknown type 13", call, frame(LAST, 2, "hi")),
        lie("a message that nobody requested", "more messages", frame(DATA, 0, "x")),
        lie("a notification that nobody requested", "more messages", frame(DATA, 1, 7)),
        lie("two requests in a call", "more messages", call, frame(DATA, 2), frame(DATA, 2)),
        lie("a stream that it never opened", "never opened", frame(DATA, 2, "x")),
        lie("a stream that we never opened", "never opened", frame(DEMAND, 3, 1L)),
        lie("an id of ours", "out of order", open(3, 2, "never")),
        lie("a skipped id", "out of order", open(4, 2, "never")),
        lie("a reused id", "out of order", call, call),
        lie("the main stream's id", "out of order", open(0, 2, "never")),
        lie("an open after DRAINED", "out of order", frame(DRAINED, 0), call),
        lie(
            "too many streams",
            "beyond its limit",
            IntStream.rangeClosed(1, MAX_STREAMS + 1)
                .mapToObj(n -> open(2L * n, 2, "never"))
                .toArray()),
        lie(
            "a route longer than its header",
            "call header",
            frame(OPEN, 2, 1L, (byte) 1, (byte) 2, (byte) 200, new byte[20])),
        lie(
            "headers that are not there",
            "call header",
            frame(OPEN, 2, 1L, (byte) 1, (byte) 2, (byte) 4, "echo", 0L, (short) -1)),
        lie("a chunk that nobody requested", "not requested", frame(CHUNK, 0, 100, 0, "x")),
        lie(
            "a message over the limit",
            "too large",
            call,
            frame(CHUNK, 2, MAX_MESSAGE_BYTES + 1, 0, "x")),
        lie("a negative size", "too large", call, frame(CHUNK, 2, -1, 0, "x")),
        lie("chunks past the end", broken, begun, frame(CHUNK, 2, 6, 3, "defg")),
        lie("a size that grows", broken, begun, frame(CHUNK, 2, 7, 3, "d")),
        lie("a chunk out of place", broken, begun, frame(CHUNK, 2, 6, 0, "abc")),
        lie("an empty chunk", broken, begun, frame(CHUNK, 2, 6, 3)),
        lie("two chunked messages", broken, begun, open(4, 2, "never"), frame(CHUNK, 4, 6, 0, "a")),
        lie("completion in mid-message", "before the end", begun, frame(COMPLETE, 2)));
  }

  @ParameterizedTest
  @MethodSource("lies")
  void aLieEndsTheConnection(byte[] lie, String blame) {
    assertEndedBy(MockPeer.greeted(others, serving, server), lie, blame);
  }

  static Stream<Arguments> liesInWholeCalls() {
    String malformed = "wrong length, count or stream";
    byte[] header = bytes((byte) 2, (byte) 4, "echo", 0L, (short) 0);
    byte[] call = open(2, 2, "never");
    byte[] whole = request(2, 2, "never", "x");
    return Stream.of(
        lie("an empty request", malformed, frame(REQUEST, 2)),
        lie("half a header length", malformed, frame(REQUEST, 2, 1L, (byte) 0)),
        lie("a header longer than its frame", malformed, frame(REQUEST, 2, 1L, (short) 17, header)),
        lie("a header of 65,535 bytes", malformed, frame(REQUEST, 2, 1L, (short) -1, header)),
        lie("a negative demand", malformed, frame(REQUEST, 2, -1L, (short) 16, header)),
        lie("no header", "call header", frame(REQUEST, 2, 1L, (short) 0, header)),
        lie("a header cut short", "call header", frame(REQUEST, 2, 1L, (short) 15, header)),
        lie("a channel", "does not suit its kind", request(2, 4, "pipe", "x")),
        lie("an id of ours", "out of order", request(3, 2, "never", "x")),
        lie("the main stream's id", "out of order", request(0, 2, "never", "x")),
        lie("a reused id", "out of order", whole, whole),
        lie("a request after DRAINED", "out of order", frame(DRAINED, 0), whole),
        lie(
            "too many requests",
            "beyond its limit",
            IntStream.rangeClosed(1, MAX_STREAMS + 1)
                .mapToObj(n -> request(2L * n, 2, "never", "x"))
                .toArray()),
        lie("a LAST that nobody requested", "more messages", frame(LAST, 0, "x")),
        lie("a LAST after the request", "more messages", call, frame(DATA, 2), frame(LAST, 2)),
        lie("a LAST for no stream", "never opened", frame(LAST, 2, "x")),
        lie(
            "a LAST in mid-message",
            "before the end",
            call,
            frame(CHUNK, 2, 6, 0, "a"),
            frame(LAST, 2)));
  }

  @ParameterizedTest
  @MethodSource("liesInWholeCalls")
  void aLieInAWholeCallEndsTheConnection(byte[] lie, String blame) {
    assertEndedBy(MockPeer.withWholeCalls(others, serving, server), lie, blame);
  }

  private static void assertEndedBy(MockPeer liar, byte[] lie, String blame) {
    liar.send(lie);
    assertFails(liar.atServer().onClose(), ErrorCode.PROTOCOL_VIOLATION)
        .hasMessageContaining(blame);
    await(liar.raw().onClose().onErrorComplete());
  }

  @Test
  void aMessageLargerThanTheAgreedSlotEndsTheConnection() {
    MockPeer liar = MockPeer.greeted(others, serving, server);
    liar.send(message(1, 0, new byte[WireBytes.SLOT_BYTES]));
    assertFails(liar.atServer().onClose(), ErrorCode.CONNECTION_LOST);
  }

  @Test
  void callsFromAPeerThatReturnsNoCreditsStopAtTheStreamLimit() {
    MockPeer liar = MockPeer.connect(others, server, WireBytes.hello());
    liar.send(message(2, 0));
    eventually(() -> serving.connections().size() == 2);
    Connection atServer = serving.connections().getLast();

    // Each is refused, and each refusal waits for a credit that never comes.
    liar.send(
        message(
            1,
            0,
            IntStream.rangeClosed(1, MAX_STREAMS + 1)
                .mapToObj(n -> open(2L * n, 2, "nowhere"))
                .toArray()));

    assertFails(atServer.onClose(), ErrorCode.PROTOCOL_VIOLATION)
        .hasMessageContaining("beyond its limit");
  }

  /** Each new buffer is zeroed on the poller, so a few bytes must not be able to order many. */
  @Test
  void abandonedMessagesOfGrowingSizeDoNotEachCostANewBuffer() {
    MockPeer liar = MockPeer.greeted(others, serving, server);
    Counters counters = liar.atServer().counters();
    Set<Long> buffers = new HashSet<>();
    for (int n = 1; n <= 6; n++) {
      long stream = 2L * n;
      liar.sendFrames(
          open(stream, 2, "never"),
          frame(CHUNK, stream, MAX_MESSAGE_BYTES - 10 + n, 0, "x"),
          frame(ERROR, stream, (short) 1, 0));
      liar.nextMessage();
      buffers.add(counters.get(Counter.STAGING_BYTES));
    }
    liar.raw().close();

    assertThat(buffers).hasSizeLessThanOrEqualTo(2).allMatch(bytes -> bytes <= MAX_MESSAGE_BYTES);
  }

  @Test
  void aChunkedMessageThatNeverEndsHoldsOneBufferUntilThePeerTimesOut() {
    Node impatient = rig.node(limits().peerTimeout(Duration.ofSeconds(2)));
    MockPeer liar =
        MockPeer.greeted(
            others, impatient, await(impatient.serve(rig.freshAddress(), MockPeer.SERVICE)));
    Counters counters = liar.atServer().counters();

    liar.sendFrames(open(2, 2, "never"), frame(CHUNK, 2, MAX_MESSAGE_BYTES, 0, "x"));

    eventually(() -> counters.get(Counter.STAGING_BYTES) == MAX_MESSAGE_BYTES);
    assertFails(liar.atServer().onClose(), ErrorCode.CONNECTION_LOST)
        .hasMessageContaining("silent");
    assertThat(counters.get(Counter.STAGING_BYTES)).isZero();
  }

  @Test
  void aHelloThatAsksForHugeSizesGetsOurs() {
    int most = Integer.MAX_VALUE;
    byte[] greedy = bytes("SLCE", (short) 1, (short) -1, 0, most, most, most, most, new byte[16]);
    MockPeer liar = MockPeer.connect(others, server, greedy).greet(serving);
    assertThat(liar.atServer().counters().get(Counter.PINNED_BYTES)).isEqualTo(pinnedForNeighbour);
    liar.raw().close();
  }

  static Stream<Arguments> hellos() {
    return Stream.of(
        argumentSet("nothing", new byte[0]),
        argumentSet("another protocol", bytes("GET / HTTP/1.1")),
        argumentSet("version 0", WireBytes.hello(0, 0)),
        argumentSet(
            "depth 1", bytes("SLCE", (short) 1, (short) 1, 0, 4096, 1000, 1, 1, new byte[16])),
        argumentSet(
            "a negative slot",
            bytes("SLCE", (short) 1, (short) 8, 0, -1, 1000, 1, 1, new byte[16])),
        argumentSet(
            "a time-out of 1 ms",
            bytes("SLCE", (short) 1, (short) 8, 0, 4096, 1, 1, 1, new byte[16])),
        argumentSet(
            "negative streams",
            bytes("SLCE", (short) 1, (short) 8, 0, 4096, 1000, -1, 1, new byte[16])));
  }

  @ParameterizedTest
  @MethodSource("hellos")
  void aBadHelloIsRefused(byte[] hello) {
    assertFails(
        others.connectRaw(server.address(), MockPeer.saying(hello)), ErrorCode.PROTOCOL_VIOLATION);
  }
}
