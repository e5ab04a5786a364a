package io.sluice.buffer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class HugePagesTest {
  /** The flags of the mapping that holds {@code address}. */
  private static String flagsAt(long address) throws IOException {
    boolean holds = false;
    for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
      if (line.matches("\\p{XDigit}+-\\p{XDigit}+ .*")) {
        String[] range = line.split("[- ]", 3);
        holds =
            Long.parseUnsignedLong(range[0], 16) <= address
                && address < Long.parseUnsignedLong(range[1], 16);
      } else if (holds && line.startsWith("VmFlags:")) {
        return line;
      }
    }
    throw new AssertionError("Nothing is mapped there.");
  }

  @Test
  void onlyALargeBlockAsksForThem() throws IOException {
    assumeTrue(Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")));
    try (Arena arena = MappedArena.ofShared()) {
      assertThat(flagsAt(arena.allocate(2 << 20).address())).contains(" hg");
      assertThat(flagsAt(arena.allocate(1 << 20).address())).doesNotContain(" hg");
    }
  }
}
