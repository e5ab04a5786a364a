package io.sluice.transport.link;

import io.sluice.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;

/**
 * A link's registered memory: {@code depth + 1} slots to receive into, then as many to send from.
 *
 * @param memory the slots
 * @param region their registration
 * @param slotBytes the size of each
 * @param depth the number of peer credits
 */
public record Slots(MemorySegment memory, MemoryRegion region, int slotBytes, int depth) {
  public static long bytesNeeded(int slotBytes, int depth) {
    return 2L * (depth + 1) * slotBytes;
  }

  int perDirection() {
    return depth + 1;
  }

  long receiveOffset(int slot) {
    return (long) slot * slotBytes;
  }

  long sendOffset(int slot) {
    return receiveOffset(perDirection() + slot);
  }
}
