package io.sluice.softnic.shm;

import static io.sluice.WireBytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.WireViolation;
import io.sluice.verification.fuzz.Collector;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A writer and a reader, and a third hand that scribbles on their memory. Neither ever leaves the
 * ring, and until the first scribble the reader gets what was written.
 */
class RingFuzzTest {
  private static final byte WRITE = 0;
  private static final byte READ = 1;
  private static final byte SCRIBBLE = 2;
  private static final byte SCRIBBLE_ON_LAST_HEADER = 3;
  private static final int LINE = 64;
  private static final int STEP_BYTES = 1 + 2 * Integer.BYTES;
  private static final MemorySegment MEMORY = Arena.global().allocate(Ring.BYTES, LINE);

  static Stream<byte[]> seeds() {
    byte[] read = bytes(READ, 0, 0);
    byte[] largest = bytes(WRITE, Circuit.MAX_PACKET_BYTES, 0x80);
    return Stream.of(
        bytes(Stream.generate(() -> bytes(largest, read)).limit(20).toArray()),
        bytes(WRITE, 8, 1, SCRIBBLE_ON_LAST_HEADER, 0, -1, read),
        bytes(SCRIBBLE, 0, 1 << 30, bytes(Stream.generate(() -> largest).limit(10).toArray())));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void steps(byte[] input) {
    Ring writer = new Ring(MEMORY.fill((byte) 0));
    Ring reader = new Ring(MEMORY);
    Collector read = new Collector();
    List<ByteBuffer> written = new ArrayList<>();
    boolean honest = true;
    int lastHeader = 0;
    ByteBuffer steps = ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
    try {
      while (steps.remaining() >= STEP_BYTES) {
        int step = steps.get() & 3;
        int place = steps.getInt();
        int value = steps.getInt();
        if (step == READ) {
          boolean expected = read.packets.size() < written.size();
          assertThat(reader.read(read) == expected || !honest).isTrue();
        } else if (step == WRITE) {
          int length = Math.floorMod(place, Circuit.MAX_PACKET_BYTES + 1);
          int offset = writer.claim(length);
          if (offset >= 0) {
            MemorySegment packet = MEMORY.asSlice(offset, length).fill((byte) value);
            written.add(ByteBuffer.wrap(packet.toArray(ValueLayout.JAVA_BYTE)));
            writer.commit();
            lastHeader = (offset - Long.BYTES) & -LINE;
          }
        } else {
          honest = false;
          int at = step == SCRIBBLE ? Math.floorMod(place, Ring.BYTES - Integer.BYTES) : lastHeader;
          MEMORY.set(ValueLayout.JAVA_INT_UNALIGNED, at, value);
        }
      }
    } catch (WireViolation refused) {
      assertThat(honest).isFalse();
    }
    if (honest) {
      assertThat(writer.isCorrupt()).isFalse();
      assertThat(read.packets.equals(written.subList(0, read.packets.size()))).isTrue();
    }
  }
}
