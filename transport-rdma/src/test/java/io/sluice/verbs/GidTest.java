package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GidTest {
  @ParameterizedTest
  @CsvSource({
    // A GRH; then one whose sender happens to look like the start of an IPv4 header.
    "6000000000101b40fe800000000000000002c90300010203fe800000000000000002c90300040506,"
        + "fe80:0000:0000:0000:0002:c903:0001:0203",
    "6000000000101b40fe800000000000000002c90345000203fe800000000000000002c90300040506,"
        + "fe80:0000:0000:0000:0002:c903:4500:0203",
    // IPv4 after zeros; then after leftovers that look like a GRH.
    "000000000000000000000000000000000000000045000073000040004011b861c0a80001c0a800c7,"
        + "0000:0000:0000:0000:0000:ffff:c0a8:0001",
    "6000000000101b40fe800000000000000002c90345000073000040004011b861c0a80001c0a800c7,"
        + "0000:0000:0000:0000:0000:ffff:c0a8:0001"
  })
  void theSenderIsReadFromEitherKindOfHeader(String header, String sender) {
    assertThat(Gid.ofSender(MemorySegment.ofArray(HexFormat.of().parseHex(header))))
        .hasToString(sender);
  }
}
