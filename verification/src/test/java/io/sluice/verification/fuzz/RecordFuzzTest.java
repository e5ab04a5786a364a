package io.sluice.verification.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.Codec;
import io.sluice.codecs.Sample;
import io.sluice.internal.TypeNames;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes, as a record and as the name of its type. */
class RecordFuzzTest {
  private static final Codec<Sample> CODEC = Codec.record(Sample.class);
  private static final String NAME = TypeNames.of(CODEC);

  static Stream<byte[]> seeds() {
    return Stream.concat(
        LongStream.range(0, 16).mapToObj(Sample::random).map(RecordFuzzTest::encode),
        Stream.of(NAME.getBytes(UTF_8)));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void message(byte[] input) {
    String name = new String(input, UTF_8);
    assertThat(TypeNames.mismatch(name, "", NAME, "").isPresent())
        .isEqualTo(TypeNames.mismatch(NAME, "", name, "").isPresent());

    Sample read;
    try {
      read = decode(input);
    } catch (IllegalArgumentException refused) {
      assertThat(refused.getMessage()).isNotBlank();
      return;
    }
    byte[] again = encode(read);
    assertThat(encode(decode(again))).isEqualTo(again);
  }

  /** The segment ends with the message, so a read past it throws what the test does not catch. */
  private static Sample decode(byte[] bytes) {
    return CODEC.decode(MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  private static byte[] encode(Sample sample) {
    byte[] bytes = new byte[CODEC.encode(sample, MemorySegment.NULL, 0, 0)];
    CODEC.encode(sample, MemorySegment.ofArray(bytes), 0, bytes.length);
    return bytes;
  }
}
