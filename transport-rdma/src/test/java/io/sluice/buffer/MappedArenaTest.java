package io.sluice.buffer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MappedArenaTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 32 << 10, 1_000_001})
  void aSegmentIsZeroedAlignedAndChecked(int bytes) {
    Arena arena = MappedArena.ofShared();
    MemorySegment memory = arena.allocate(bytes, 4096);

    assertThat(memory.address() % 4096).isZero();
    assertThat(memory.mismatch(MemorySegment.ofArray(new byte[bytes]))).isEqualTo(-1);
    memory.set(JAVA_BYTE, bytes - 1, (byte) 1);
    assertThatThrownBy(() -> memory.get(JAVA_BYTE, bytes))
        .isInstanceOf(IndexOutOfBoundsException.class);
    arena.close();
    assertThatThrownBy(() -> memory.get(JAVA_BYTE, 0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> arena.allocate(bytes)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void moreThanTheAddressSpaceIsOutOfMemory() {
    try (Arena arena = MappedArena.ofConfined()) {
      assertThatThrownBy(() -> arena.allocate(1L << 62)).isInstanceOf(OutOfMemoryError.class);
    }
  }
}
