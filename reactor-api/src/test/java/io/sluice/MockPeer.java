package io.sluice;

import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A peer that says exactly the bytes that a test gives it, over a raw connection. */
public final class MockPeer {
  public static final Route.Call<String, String> ECHO =
      Route.call("echo", Codec.utf8(), Codec.utf8());

  /** A route of each kind. */
  public static final Service SERVICE =
      Service.builder()
          .oneWay(Route.oneWay("note", Codec.bytes()), (_, _) -> Mono.empty())
          .call(ECHO, (_, text) -> Mono.just(text))
          .call(Route.call("never", Codec.bytes(), Codec.bytes()), (_, _) -> Mono.never())
          .stream(
              Route.stream("zeros", Codec.int32(), Codec.bytes()),
              (_, size) -> Flux.just(new byte[size & 0x3fff]).repeat(3))
          .channel(Route.channel("pipe", Codec.bytes(), Codec.bytes()), (_, requests) -> requests)
          .build();

  private final RawConnection raw;
  private final Region outgoing;
  private final Queue<byte[]> messages = new ConcurrentLinkedQueue<>();
  private final Queue<byte[]> frames = new ArrayDeque<>();
  private Connection atServer;
  private int owed;

  MockPeer(Node node, RawConnection raw) {
    this.raw = raw;
    outgoing = node.allocate(4 * WireBytes.SLOT_BYTES);
    raw.receive().onErrorComplete().subscribe(message -> messages.add(message.bytes()));
  }

  public static RawOptions saying(byte[] hello) {
    return RawOptions.receives(4 * WireBytes.DEPTH, WireBytes.SLOT_BYTES).withPrivateData(hello);
  }

  static MockPeer connect(Node node, Server server, byte[] hello) {
    MockPeer peer = new MockPeer(node, await(node.connectRaw(server.address(), saying(hello))));
    peer.owed = WireBytes.DEPTH;
    return peer;
  }

  /** A peer that has behaved so far, and whose connection the server has opened. */
  static MockPeer greeted(Node node, Node serving, Server server) {
    return connect(node, server, WireBytes.hello()).greet(serving);
  }

  /** The same, for a peer that offers REQUEST and LAST. */
  static MockPeer withWholeCalls(Node node, Node serving, Server server) {
    return connect(node, server, WireBytes.hello(1, WireBytes.WHOLE_CALLS)).greet(serving);
  }

  MockPeer greet(Node serving) {
    List<Connection> before = serving.connections();
    send(WireBytes.message(2, takeOwed()));
    Rig.eventually(() -> !before.containsAll(serving.connections()));
    atServer = serving.connections().getLast();
    return this;
  }

  RawConnection raw() {
    return raw;
  }

  /** The other end of the connection. */
  Connection atServer() {
    return atServer;
  }

  private int takeOwed() {
    int credits = owed;
    owed = 0;
    return credits;
  }

  /** A send may fail, since a lie can end the connection before it completes. */
  void send(byte[] message) {
    Region slot = outgoing.slice(0, message.length);
    slot.segment().copyFrom(MemorySegment.ofArray(message));
    await(raw.send(slot).onErrorComplete());
  }

  void sendFrames(Object... parts) {
    send(WireBytes.message(1, takeOwed(), parts));
  }

  /** The next link message that is neither CREDIT nor HEARTBEAT. */
  byte[] nextMessage() {
    while (true) {
      Rig.eventually(() -> !messages.isEmpty());
      byte[] message = messages.remove();
      owed += message[0] == 2 ? 0 : 1;
      if (message[0] != 2 && message[0] != 3) {
        return message;
      }
    }
  }

  /**
   * Checks the next frames, each in hex with its stream id spelt out: how frames share messages is
   * the sender's choice.
   */
  void expectFrames(String... expected) {
    List<String> actual = new ArrayList<>();
    while (actual.size() < expected.length) {
      actual.add(HexFormat.of().formatHex(nextFrame()));
    }
    assertThat(actual)
        .isEqualTo(List.of(expected).stream().map(hex -> hex.replace(" ", "")).toList());
  }

  byte[] nextFrame() {
    if (frames.isEmpty()) {
      ByteBuffer message = ByteBuffer.wrap(nextMessage()).order(ByteOrder.LITTLE_ENDIAN);
      assertThat(message.getInt() & 0xffff).as("the kind of message").isEqualTo(1);
      for (long stream = -1; message.hasRemaining(); ) {
        int word = message.getInt();
        stream = (word & 0x80) == 0 ? message.getLong() : stream;
        byte[] payload = new byte[word >>> 8];
        message.get(payload);
        frames.add(WireBytes.frame(word & 0x7f, stream, payload));
      }
    }
    return frames.remove();
  }
}
