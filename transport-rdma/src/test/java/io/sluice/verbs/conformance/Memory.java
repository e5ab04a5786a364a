package io.sluice.verbs.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Access;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.SplittableRandom;

/** A region full of seeded random bytes, between two unregistered guard pages. */
final class Memory {
  private static final int PAGE = 4096;

  final int size;
  final MemorySegment segment;
  final MemoryRegion region;
  private final MemorySegment guarded;
  private final MemorySegment original;

  Memory(Arena arena, ProtectionDomain domain, int size, Set<Access> access, int seed) {
    this.size = size;
    byte[] bytes = new byte[PAGE + size + PAGE];
    new SplittableRandom(seed).nextBytes(bytes);
    original = MemorySegment.ofArray(bytes);
    guarded = arena.allocate(bytes.length, PAGE).copyFrom(original);
    segment = guarded.asSlice(PAGE, size);
    region = domain.register(segment, access);
  }

  long address() {
    return region.address();
  }

  int key() {
    return region.remoteKey();
  }

  byte[] bytes() {
    return segment.toArray(ValueLayout.JAVA_BYTE);
  }

  /** Asserts that this starts with all that {@code source} was filled with, and no more changed. */
  void assertHolds(Memory source) {
    assertHoldsOnly(0, source);
  }

  void assertHoldsOnly(int offset, Memory source) {
    assertHolds(offset, source, 0, source.size);
    assertUntouched(0, offset);
    assertUntouched(offset + source.size, size - offset - source.size);
  }

  /** Compares with what {@code source} was filled with, so that a copy the wrong way fails. */
  void assertHolds(int offset, Memory source, int sourceOffset, int length) {
    MemorySegment expected = source.original.asSlice(PAGE + sourceOffset, length);
    assertThat(guarded.asSlice(PAGE + offset, length).mismatch(expected))
        .as("the first wrong byte of the %d at offset %d", length, offset)
        .isEqualTo(-1);
  }

  void assertUntouched() {
    assertUntouched(0, size);
  }

  void assertUntouched(int offset, int length) {
    assertHolds(offset, this, offset, length);
  }

  void assertGuardsIntact() {
    assertUntouched(-PAGE, PAGE);
    assertUntouched(size, PAGE);
  }
}
