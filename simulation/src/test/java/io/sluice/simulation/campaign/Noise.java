package io.sluice.simulation.campaign;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Bytes to send. None is zero or {@link #REUSED}, so both stand out. */
final class Noise {
  /** What fills memory that its owner has taken back. */
  static final byte REUSED = -1;

  private static final int STARTS = 1 << 16;
  private static final MemorySegment BYTES = Arena.global().allocate(STARTS + (3 << 20));

  static {
    RandomGenerator random = new SplittableRandom(1);
    for (long i = 0; i < BYTES.byteSize(); i++) {
      BYTES.set(ValueLayout.JAVA_BYTE, i, (byte) random.nextInt(1, 255));
    }
  }

  private Noise() {}

  static MemorySegment some(Dice dice, int bytes) {
    return BYTES.asSlice(dice.between(0, STARTS), bytes);
  }
}
