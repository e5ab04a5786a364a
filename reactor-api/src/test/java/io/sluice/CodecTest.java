package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The built-in codecs, and what happens when a codec or a message is wrong. */
class CodecTest {
  private static final int LIMIT = 10_000;

  private final Rig rig = new Rig("shm");
  private final Node serving = rig.node(Rig.settings().slotBytes(256).maxMessageBytes(LIMIT));
  private final Connection client =
      await(
          rig.node().connect(await(serving.serve(rig.freshAddress(), MockPeer.SERVICE)).address()));

  private Connection server() {
    Rig.eventually(() -> !serving.connections().isEmpty());
    return serving.connections().getFirst();
  }

  @AfterEach
  void theConnectionOutlivesItsStream() {
    try (rig) {
      assertThat(await(client.call(MockPeer.ECHO, "well"))).isEqualTo("well");
    }
  }

  static Stream<Arguments> builtIns() {
    return Stream.of(
        argumentSet(
            "int32",
            Codec.int32(),
            List.of(0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE),
            0x01020304,
            "04030201"),
        argumentSet(
            "int64",
            Codec.int64(),
            List.of(0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE),
            0x0102L,
            "0201000000000000"),
        argumentSet(
            "float64",
            Codec.float64(),
            List.of(-0.0, Double.NaN, Double.MIN_VALUE, Double.NEGATIVE_INFINITY),
            1.0,
            "000000000000f03f"),
        argumentSet(
            "utf8",
            Codec.utf8(),
            List.of("", "\0", "\uFEFFa\r\n", "日本語🙂".repeat(100)),
            "ß",
            "c39f"),
        argumentSet(
            "bytes",
            Codec.bytes(),
            List.of(new byte[0], Rig.randomBytes(LIMIT, 1)),
            new byte[] {7},
            "07"));
  }

  @ParameterizedTest
  @MethodSource("builtIns")
  <T> void aBuiltInCodecCarriesItsExtremesAndKeepsToItsRoom(
      Codec<T> codec, List<T> extremes, T sample, String hex) {
    // Enough of them that some meet the end of a slot.
    List<T> messages = await(Flux.fromIterable(extremes).repeat(30).collectList());
    client.send(Flux.fromIterable(messages), codec).then(client.closeOutput()).subscribe();
    assertThat(await(server().receive(codec).collectList())).containsExactlyElementsOf(messages);

    byte[] expected = WireBytes.hex(hex);
    byte[] target = new byte[expected.length + 2];
    assertThat(codec.encode(sample, MemorySegment.ofArray(target), 1, expected.length - 1))
        .isEqualTo(expected.length);
    assertThat(target).containsOnly(0);
    codec.encode(sample, MemorySegment.ofArray(target), 1, expected.length);
    assertThat(target).isEqualTo(WireBytes.hex("00" + hex + "00"));
  }

  private static Integer failAtThree(Integer number) {
    if (number == 3) {
      throw new IllegalStateException("password");
    }
    return number;
  }

  @Test
  void anEncoderThatThrowsFailsBothEndsAfterTheMessagesBefore() {
    List<Integer> seen = new ArrayList<>();
    CompletableFuture<Void> sent =
        client
            .send(
                Flux.range(1, 9),
                Codec.int32().map(UnaryOperator.identity(), CodecTest::failAtThree))
            .toFuture();

    assertFails(server().receive(Codec.int32()).doOnNext(seen::add), ErrorCode.CODEC_FAILED)
        .hasMessageNotContaining("password");
    assertFails(Mono.fromFuture(sent), ErrorCode.CODEC_FAILED).hasRootCauseMessage("password");
    assertThat(seen).containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 9})
  void aDecoderThatThrowsFailsBothEndsEvenOnTheLastMessage(int count) {
    List<Integer> seen = new ArrayList<>();
    CompletableFuture<Void> sent = client.send(Flux.range(1, count), Codec.int32()).toFuture();
    Codec<Integer> failing = Codec.int32().map(CodecTest::failAtThree, UnaryOperator.identity());

    assertFails(server().receive(failing).doOnNext(seen::add), ErrorCode.CODEC_FAILED)
        .hasRootCauseMessage("password");
    assertFails(Mono.fromFuture(sent), ErrorCode.CANCELLED);
    assertThat(seen).containsExactly(1, 2);
  }

  @Test
  void theWrongCodecSaysSo() {
    client.send(Flux.just(new byte[8]), Codec.bytes()).onErrorComplete().subscribe();
    assertFails(server().receive(Codec.int32()), ErrorCode.CODEC_FAILED)
        .hasMessageContainingAll("expected 4 bytes but got 8", "same codec");
  }

  @Test
  void aDecoderMayNotReturnNull() {
    client.send(Flux.just(1), Codec.int32()).onErrorComplete().subscribe();
    assertFails(
        server().receive(Codec.int32().<Integer>map(_ -> null, n -> n)), ErrorCode.CODEC_FAILED);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1000})
  void anEncoderThatMisstatesItsLengthFailsItsStream(int first) {
    int[] next = {first};
    Codec<Integer> fickle =
        new Codec<>() {
          @Override
          public int encode(Integer message, MemorySegment target, long offset, int room) {
            return next[0]++;
          }

          @Override
          public Integer decode(MemorySegment source, long offset, int length) {
            return length;
          }
        };
    server().receive(fickle).onErrorComplete().subscribe();
    assertFails(client.send(Flux.just(1), fickle), ErrorCode.CODEC_FAILED)
        .hasMessageContaining("length");
  }

  @Test
  void aMessageOverThePeersLimitFailsBothEndsAndNamesTheLimit() {
    List<byte[]> seen = new ArrayList<>();
    CompletableFuture<Void> sent =
        client
            .send(Flux.just(new byte[LIMIT], new byte[LIMIT + 1], new byte[1]), Codec.bytes())
            .toFuture();

    assertFails(server().receive(Codec.bytes()).doOnNext(seen::add), ErrorCode.MESSAGE_TOO_LARGE);
    assertFails(Mono.fromFuture(sent), ErrorCode.MESSAGE_TOO_LARGE)
        .hasMessageContainingAll("10001 bytes", "limit of 10000", "maxMessageBytes");
    assertThat(seen).containsExactly(new byte[LIMIT]);
  }

  @Test
  void aMissingCodecIsRefusedAtOnce() {
    assertThatThrownBy(() -> client.send(Flux.empty(), null)).hasMessage("codec");
    assertThatThrownBy(() -> client.receive(null)).hasMessage("codec");
  }
}
