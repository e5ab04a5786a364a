package io.sluice.perf.compare;

/**
 * What processes hold after a full collection.
 *
 * @param residentBytes private memory in RAM, with the whole pre-touched heap
 * @param sharedBytes their share of the mapped memory in RAM that they have in common
 * @param pinnedBytesByFormula what their connections should pin, by the documented formula
 */
record MemoryUse(long heapBytes, long residentBytes, long sharedBytes, long pinnedBytesByFormula) {
  MemoryUse plus(MemoryUse other) {
    return new MemoryUse(
        heapBytes + other.heapBytes,
        residentBytes + other.residentBytes,
        sharedBytes + other.sharedBytes,
        pinnedBytesByFormula + other.pinnedBytesByFormula);
  }
}
