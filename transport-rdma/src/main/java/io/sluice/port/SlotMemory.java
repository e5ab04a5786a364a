package io.sluice.port;

import io.sluice.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;

/**
 * A port's registered memory: {@code count} slots to receive into, then as many to send from.
 *
 * @param memory the slots
 * @param region their registration
 * @param slotBytes the size of each
 * @param count the slots in each direction
 */
public record SlotMemory(MemorySegment memory, MemoryRegion region, int slotBytes, int count) {
  public static long bytesNeeded(int slotBytes, int count) {
    return 2L * count * slotBytes;
  }

  int receiveOffset(int slot) {
    return slot * slotBytes;
  }

  int sendOffset(int slot) {
    return (count + slot) * slotBytes;
  }

  /** The next place in a circle with one for each slot. */
  int after(int slot) {
    return slot + 1 == count ? 0 : slot + 1;
  }
}
