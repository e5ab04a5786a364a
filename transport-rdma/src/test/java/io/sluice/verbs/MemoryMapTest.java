package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MemoryMapTest {
  private static final int SPACE = 64;

  private final MemoryMap map = new MemoryMap();

  /**
   * The model is a table of each byte's owner, placed at the edges of signed and unsigned longs.
   */
  @Property(seed = "7471", tries = 200)
  void agreesWithATableOfEveryByte(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long base = new long[] {0, Long.MAX_VALUE - SPACE / 2, -SPACE}[random.nextInt(3)];
    MemoryMap subject = new MemoryMap();
    FakeRegion[] owners = new FakeRegion[SPACE];
    for (int step = 0; step < 80; step++) {
      int from = random.nextInt(SPACE);
      int to = Math.min(SPACE, from + 1 + random.nextInt(6));
      FakeRegion region = new FakeRegion(base + from, to - from);
      if (Arrays.stream(owners, from, to).allMatch(Objects::isNull)) {
        subject.add(region);
        Arrays.fill(owners, from, to, region);
      } else if (owners[from] != null && random.nextInt(8) == 0) {
        FakeRegion removed = owners[from];
        assertThat(subject.remove(removed)).isTrue();
        Arrays.setAll(owners, i -> removed.equals(owners[i]) ? null : owners[i]);
      } else {
        assertThatIllegalArgumentException().isThrownBy(() -> subject.add(region));
      }
      int start = random.nextInt(SPACE);
      int end = Math.min(SPACE, start + random.nextInt(12));
      assertLooksUp(subject, base + start, Arrays.asList(owners).subList(start, end));
    }
  }

  private static void assertLooksUp(MemoryMap subject, long address, List<FakeRegion> owners) {
    int gap = owners.indexOf(null);
    if (gap >= 0) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> subject.lookUp(address, owners.size()))
          .withMessageContaining("no region holds 0x%x.", address + gap);
      return;
    }
    List<MemoryMap.Entry> expected =
        owners.stream()
            .distinct()
            .map(
                region ->
                    new MemoryMap.Entry(
                        region,
                        address + owners.indexOf(region) - region.address(),
                        Collections.frequency(owners, region)))
            .toList();
    assertThat(subject.lookUp(address, owners.size())).isEqualTo(expected);
  }

  @Test
  void anEntryGivesItsAddressAndKeysInARegionOfAnySize() {
    FakeRegion region = new FakeRegion(0x1000, 8L << 30);
    map.add(region);
    MemoryMap.Entry entry = map.lookUp(3L << 30, 5L << 30).getFirst();
    assertThat(entry.address()).isEqualTo(3L << 30);
    assertThat(entry.length()).isEqualTo(5L << 30);
    assertThat(entry.localKey()).isEqualTo(region.localKey());
    assertThat(entry.remoteKey()).isEqualTo(region.remoteKey());
  }

  @Test
  void removingAnotherRegionAtTheSameAddressDoesNothing() {
    map.add(new FakeRegion(16, 8));
    assertThat(map.remove(new FakeRegion(16, 4))).isFalse();
    assertThat(map.lookUp(16, 8)).hasSize(1);
  }

  @Test
  void impossibleRangesAreRefused() {
    map.add(new FakeRegion(-8, 8));
    map.add(new FakeRegion(0, 8));
    assertThatIllegalArgumentException().isThrownBy(() -> map.lookUp(-4, 8));
    assertThatIllegalArgumentException().isThrownBy(() -> map.lookUp(4, -1));
    assertThatIllegalArgumentException().isThrownBy(() -> map.add(new FakeRegion(64, 0)));
  }
}
