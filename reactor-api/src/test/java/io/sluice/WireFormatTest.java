package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.WireBytes.bytes;
import static io.sluice.WireBytes.frame;
import static io.sluice.WireBytes.hex;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Version 1's bytes, which may never change, and the room that it leaves for later versions. */
class WireFormatTest {
  private static final String MAIN = "0000000000000000";
  private static final String TWO = "0200000000000000";
  private static final String THREE = "0300000000000000";

  private final Rig rig = new Rig("sim");
  private final Node mocks = rig.node();
  private final Node serving = rig.node(settings());
  private final Server server = await(serving.serve(rig.freshAddress(), MockPeer.SERVICE));

  private static Settings.Builder settings() {
    return Rig.settings()
        .depth(8)
        .slotBytes(0x2000)
        .peerTimeout(Duration.ofMillis(0x100000))
        .maxStreams(0x400)
        .maxMessageBytes(0x1000000);
  }

  private MockPeer peer() {
    return MockPeer.greeted(mocks, serving, server);
  }

  @AfterEach
  void closeNodes() {
    rig.close();
  }

  @Test
  void theHello() {
    assertThat(peer().raw().peerPrivateData())
        .startsWith(
            hex(
                "534c4345 0100 0800 00000000 00200000 00001000 00040000 00000001"
                    + "00".repeat(16)));
  }

  @Test
  void aRefusal() {
    assertThat(Hello.encodeRefusal(new TransportException(Fault.REFUSED, "no")))
        .isEqualTo(hex("534c4e4f 0e 02 6e6f"));
  }

  @Test
  void theNumbersOfFaults() {
    String inOrderFromOne =
        """
        CANCELLED SOURCE_FAILED HANDLER_FAILED APPLICATION CODEC_FAILED MESSAGE_TOO_LARGE
        UNKNOWN_ROUTE WRONG_CALL_KIND HEADERS_TOO_LARGE TOO_MANY_STREAMS DEADLINE_EXCEEDED
        SLOW_SUBSCRIBER UNAVAILABLE REFUSED UNAUTHORIZED CLOSED CONNECTION_LOST PROTOCOL_VIOLATION
        ACCESS_DENIED LIMIT_REACHED NO_DEVICE UNSUPPORTED ADDRESS_IN_USE BAD_ADDRESS INVALID_USE
        DEVICE_FAILED\
        """;
    assertThat(Arrays.stream(inOrderFromOne.split("\\s")).map(name -> Fault.valueOf(name).number()))
        .isEqualTo(IntStream.rangeClosed(1, 26).boxed().toList());
  }

  @Test
  void aCallIsAnswered() {
    MockPeer peer = peer();
    peer.send(
        hex(
            "01 00 0000"
                + ("02 190000" + TWO + "0100000000000000 01 02 04 6563686f 0000000000000000 0000")
                + "81 020000 6869"
                + "84 000000"));
    byte[] reply = peer.nextMessage();
    assertThat(reply).startsWith(1, 0).endsWith(hex("01 020000" + TWO + "6869" + "84 000000"));
  }

  @Test
  void aCallIsMade() {
    MockPeer peer = peer();
    CompletableFuture<String> reply =
        peer.atServer().withHeader("k", "v").call(MockPeer.ECHO, "hi").toFuture();
    peer.expectFrames(
        "02 2c0000"
            + THREE
            + "ffffffffffffff7f 01 02 04 6563686f 0000000000000000 0100 01006b 010076"
            + "01 0400 75746638 0400 75746638",
        "01 020000" + THREE + "6869",
        "04 000000" + THREE);
    peer.sendFrames(hex("05 080000" + THREE + "04 00 2a000000 6e6f"));
    SluiceException failure = Rig.failureOf(Mono.fromFuture(reply));
    assertThat(failure.code()).isEqualTo(ErrorCode.APPLICATION);
    assertThat(failure.applicationCode()).isEqualTo(42);
    assertThat(failure).hasMessage("no");
  }

  @Test
  void aSendWithItsMarkReceiptAndError() {
    MockPeer peer = peer();
    RemoteRegion region =
        new RemoteRegion(1, 2, 3, Set.of(Access.REMOTE_READ, Access.REMOTE_ATOMIC));
    CompletableFuture<Void> sent =
        peer.atServer().send(Mono.just(region), RemoteRegion.codec()).toFuture();
    peer.sendFrames(hex("06 080000" + MAIN + "0500000000000000"));
    peer.expectFrames(
        "4e 0d0000" + MAIN + "72656d6f7465 20 726567696f6e",
        "01 150000" + MAIN + "0100000000000000 0200000000000000 03000000 05",
        "08 000000" + MAIN);
    assertThat(sent).isNotDone();
    peer.sendFrames(hex("09 000000" + MAIN));
    await(Mono.fromFuture(sent));

    await(
        peer.atServer()
            .send(Mono.error(SluiceException.application(42, "no")), Codec.utf8())
            .onErrorComplete());
    peer.expectFrames("05 080000" + MAIN + "04 00 2a000000 6e6f");
  }

  @Test
  void aReceiveWithItsDemandChunksAndCancel() {
    MockPeer peer = peer();
    CompletableFuture<String> text =
        peer.atServer().receive(Codec.utf8()).take(1).single().toFuture();
    peer.expectFrames("06 080000" + MAIN + "0100000000000000");
    peer.sendFrames(
        hex("03 0a0000" + MAIN + "03000000 00000000 6162" + "83 090000 03000000 02000000 63"));
    assertThat(await(Mono.fromFuture(text))).isEqualTo("abc");
    peer.expectFrames("07 080000" + MAIN + "0100000000000000");
  }

  @Test
  void aLargeMessageLeavesInChunks() {
    MockPeer peer = peer();
    peer.sendFrames(frame(WireBytes.DEMAND, 0, 1L));
    peer.atServer().send(Flux.just(new byte[5000]), Codec.bytes()).onErrorComplete().subscribe();
    byte[] first = peer.nextFrame();
    int bytes = first.length - 20;
    assertThat(first).isEqualTo(frame(3, 0, 5000, 0, new byte[bytes]));
    assertThat(peer.nextFrame()).isEqualTo(frame(3, 0, 5000, bytes, new byte[5000 - bytes]));
  }

  @Test
  void aDrainAndAnOrderlyClose() {
    MockPeer peer = peer();
    peer.atServer().shutdown(Rig.PATIENCE).subscribe();
    peer.expectFrames("0a 000000" + MAIN);
    peer.sendFrames(hex("0b 000000" + MAIN));
    peer.expectFrames("07 080000" + MAIN + "0000000000000000");
    assertThat(peer.nextMessage()).hasSize(4).startsWith(4, 0);
    peer.send(hex("05 00 0000"));
    assertThat(peer.nextMessage()).hasSize(4).startsWith(5, 0);
    peer.send(hex("06 00 0000"));
    await(peer.atServer().onClose());
  }

  @Test
  void aWholeCallIsAnsweredInOneFrame() {
    MockPeer peer = MockPeer.withWholeCalls(mocks, serving, server);
    assertThat(peer.raw().peerPrivateData()).startsWith(hex("534c4345 0100 0800 02000000"));

    peer.sendFrames(
        hex("0c 1c0000" + TWO + "0100000000000000 1000 02 04 6563686f 0000000000000000 0000 6869"));

    assertThat(peer.nextMessage()).hasSize(18).endsWith(hex("0d 020000" + TWO + "6869"));
  }

  @Test
  void aWholeCallIsMadeInOneFrameAndNamesItsTypesUntilOneIsAnswered() {
    MockPeer peer = MockPeer.withWholeCalls(mocks, serving, server);
    CompletableFuture<String> first = peer.atServer().call(MockPeer.ECHO, "hi").toFuture();
    peer.expectFrames(
        "0c 290000"
            + THREE
            + "ffffffffffffff7f 1d00 02 04 6563686f 0000000000000000 0000"
            + "01 0400 75746638 0400 75746638 6869");
    peer.sendFrames(hex("0d 020000" + THREE + "6f6b"));
    await(Mono.fromFuture(first));

    CompletableFuture<String> reply =
        peer.atServer().withHeader("k", "v").call(MockPeer.ECHO, "hi").toFuture();

    peer.expectFrames(
        "0c 220000 0500000000000000"
            + "ffffffffffffff7f 1600 02 04 6563686f 0000000000000000 0100 01006b 010076 6869");
    peer.sendFrames(hex("0d 020000 0500000000000000 6f6b"));

    assertThat(await(Mono.fromFuture(reply))).isEqualTo("ok");
    Rig.eventually(() -> peer.atServer().counters().get(Counter.OPEN_STREAMS) == 0);
  }

  @Test
  void aPeerWithWholeCallsMayStillSendTheParts() {
    MockPeer peer = MockPeer.withWholeCalls(mocks, serving, server);

    peer.sendFrames(
        WireBytes.open(2, 2, "echo"), frame(WireBytes.DATA, 2, "hi"), frame(WireBytes.COMPLETE, 2));
    peer.expectFrames("0d 020000" + TWO + "6869");
    peer.sendFrames(WireBytes.open(4, 2, "echo"), frame(WireBytes.LAST, 4, "ho"));
    peer.expectFrames("0d 020000 0400000000000000 686f");
  }

  @Test
  void aRequestLargerThanASlotLeavesInPartsEvenWithWholeCalls() {
    MockPeer peer = MockPeer.withWholeCalls(mocks, serving, server);
    peer.atServer().call(MockPeer.ECHO, "x".repeat(5000)).onErrorComplete().subscribe();

    for (int type :
        new int[] {WireBytes.OPEN, WireBytes.CHUNK, WireBytes.CHUNK, WireBytes.COMPLETE}) {
      assertThat(peer.nextFrame()).startsWith(type);
    }
  }

  @Test
  void anInitiatorOffersWholeCallsAndSendsNoneToAPeerThatDoesNot() {
    Sinks.One<RawConnection> accepted = Sinks.one();
    Server older =
        await(
            mocks.listenRaw(
                rig.freshAddress(),
                MockPeer.saying(WireBytes.hello()),
                raw -> Mono.fromRunnable(() -> accepted.tryEmitValue(raw)).then(Mono.never())));
    await(serving.connect(older.address())).call(MockPeer.ECHO, "hi").onErrorComplete().subscribe();
    MockPeer peer = new MockPeer(mocks, await(accepted.asMono()));

    assertThat(peer.raw().peerPrivateData()).startsWith(hex("534c4345 0100 0800 06000000"));
    peer.expectFrames(
        "02 260000"
            + TWO
            + "ffffffffffffff7f 01 02 04 6563686f 0000000000000000 0000"
            + "01 0400 75746638 0400 75746638",
        "01 020000" + TWO + "6869",
        "04 000000" + TWO);
    peer.raw().close();
  }

  @Test
  void paddingIsSkippedWhateverItHolds() {
    MockPeer peer = peer();

    peer.sendFrames(
        frame(WireBytes.PADDING | WireBytes.SKIPPABLE, 999, "anything"),
        WireBytes.open(2, 2, "echo"),
        hex("ff 040000 84000000" + "81 020000 6869" + "ff 000000" + "84 000000" + "ff 010000 01"));

    peer.expectFrames("01 020000" + TWO + "6869", "04 000000" + TWO);
  }

  @Test
  void aSlotOnShmIsPaddedToTheEndOfItsRingRecord() {
    try (Rig shm = new Rig("shm")) {
      Node node = shm.node(settings());
      MockPeer peer =
          MockPeer.withWholeCalls(
              shm.node(), node, await(node.serve(shm.freshAddress(), MockPeer.SERVICE)));

      peer.sendFrames(WireBytes.request(2, 2, "echo", "hi"));

      // A record of 64 bytes has 16 of headers. The padding's own bytes may be anything.
      byte[] reply = peer.nextMessage();
      assertThat(reply).hasSize(48);
      assertThat(Arrays.copyOfRange(reply, 4, 22))
          .isEqualTo(hex("0d 020000" + TWO + "6869" + "ff 1a0000"));
      peer.raw().close();
    }
  }

  private static byte[] laterHello(int features) {
    return bytes(WireBytes.hello(7, 0xfff0 | features), "new fields");
  }

  @Test
  void aLaterVersionMayConnect() {
    MockPeer peer = MockPeer.connect(mocks, server, laterHello(0)).greet(serving);
    assertThat(peer.raw().peerPrivateData())
        .as("version 1, no features")
        .startsWith(hex("534c4345 0100 0800 00000000"));

    peer.sendFrames(
        frame(40 | WireBytes.SKIPPABLE, 999, "a new frame"),
        frame(
            WireBytes.OPEN,
            2,
            1L,
            (byte) 0xf1,
            (byte) 2,
            (byte) 4,
            "echo",
            0L,
            (short) 0,
            "new fields"),
        frame(41 | WireBytes.SKIPPABLE, 2),
        frame(WireBytes.DEMAND, 2, 1L, "new fields"),
        frame(WireBytes.DATA, 2, "hi"),
        frame(WireBytes.COMPLETE, 2, "new fields"));
    peer.expectFrames("01 020000" + TWO + "6869", "04 000000" + TWO);

    peer.sendFrames(WireBytes.open(4, 9, "echo"));
    assertThat(peer.nextFrame()).as("a new kind of call fails alone").startsWith(5);
  }

  @Test
  void aLaterVersionMayAcceptAndUseANewFault() {
    Sinks.One<RawConnection> accepted = Sinks.one();
    Server later =
        await(
            mocks.listenRaw(
                rig.freshAddress(),
                MockPeer.saying(laterHello(0)),
                raw -> Mono.fromRunnable(() -> accepted.tryEmitValue(raw)).then(Mono.never())));
    CompletableFuture<String> reply =
        await(serving.connect(later.address())).call(MockPeer.ECHO, "hi").toFuture();
    MockPeer peer = new MockPeer(mocks, await(accepted.asMono()));
    assertThat(peer.nextFrame()).startsWith(WireBytes.OPEN);

    peer.sendFrames(frame(WireBytes.ERROR, 2, (byte) 200, (byte) 0xf0, 0, "a new fault"));

    assertFails(Mono.fromFuture(reply), ErrorCode.SOURCE_FAILED).hasMessage("a new fault");
    peer.raw().close();
  }

  @Test
  void aLaterVersionProvesASecretOverTheFirst44BytesOfEachHello() throws GeneralSecurityException {
    byte[] secret = bytes("sixteen bytes or more");
    Node guarded = rig.node(settings().secret(secret));
    MockPeer peer =
        MockPeer.connect(
            mocks, await(guarded.serve(rig.freshAddress(), MockPeer.SERVICE)), laterHello(1));
    byte[] ours = Arrays.copyOf(laterHello(1), 44);
    byte[] theirs = Arrays.copyOf(peer.raw().peerPrivateData(), 44);
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret, "HmacSHA256"));

    peer.sendFrames(mac.doFinal(bytes("I", ours, theirs)));

    assertThat(peer.nextMessage()).hasSize(36).endsWith(mac.doFinal(bytes("A", theirs, ours)));
  }
}
