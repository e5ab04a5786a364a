package io.sluice.verification.fuzz;

import static io.sluice.WireBytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.buffer.Unpooled;
import io.sluice.softnic.tcp.Deframer;
import io.sluice.softnic.tcp.SocketBuffer;
import io.sluice.softnic.wire.WireViolation;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes on a socket give the same packets or the same refusal, however the reads cut them. */
class TcpStreamFuzzTest {
  private static final SocketBuffer SCRATCH = new SocketBuffer();

  static Stream<byte[]> seeds() {
    return Stream.of(
        Pieces.join(
            bytes("SLU"),
            bytes("ICE\0\1", 3, "a"),
            bytes("bc", (short) 0),
            bytes((short) 0, 1, "d")),
        Pieces.join(bytes("SLUICE\0\1", 1, "a", -1)));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void reads(byte[] input) {
    List<byte[]> reads = Pieces.split(input);
    assertThat(outcome(reads)).isEqualTo(outcome(List.of(bytes(reads.toArray()))));
  }

  private static List<Object> outcome(List<byte[]> reads) {
    Deframer deframer = new Deframer();
    Collector collector = new Collector();
    try {
      reads.forEach(read -> deframer.read(Unpooled.wrappedBuffer(read), SCRATCH, collector));
      return List.of(collector.packets);
    } catch (WireViolation refused) {
      return List.of(collector.packets, refused.explanation());
    }
  }
}
