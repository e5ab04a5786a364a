package io.sluice.verbs.ibverbs;

import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.WorkRequest;
import io.sluice.verbs.ibverbs.VerbsAbi.DataBuf;
import io.sluice.verbs.ibverbs.VerbsAbi.Sge;

/** Lays a request's buffers out as {@code ibv_sge}s. The writers return where the list ends. */
final class ScatterGatherList {
  private ScatterGatherList() {}

  /** The device checks these against their keys, so a closed or foreign region is harmless. */
  static long write(long list, WorkRequest request) {
    // A loop costs more to enter than the usual single buffer costs to write.
    if (request.buffers() == 1) {
      return write(list, request, 0);
    }
    if (request.buffers() == 0) {
      // erdma takes a READ's first entry whether or not there is one.
      Sge.ADDR.set(list, 0);
      Sge.LENGTH.set(list, 0);
      Sge.LKEY.set(list, 0);
      return list + Sge.SIZE;
    }
    long at = list;
    for (int index = 0; index < request.buffers(); index++) {
      at = write(at, request, index);
    }
    return at;
  }

  private static long write(long at, WorkRequest request, int index) {
    MemoryRegion region = request.region(index);
    Sge.ADDR.set(at, region.address() + request.offset(index));
    Sge.LENGTH.set(at, request.length(index));
    Sge.LKEY.set(at, region.localKey());
    return at + Sge.SIZE;
  }

  /**
   * Whether all the buffers are live host memory. The provider copies inline data with no check,
   * and would crash otherwise.
   */
  static boolean canInline(WorkRequest request) {
    for (int index = 0; index < request.buffers(); index++) {
      if (!(request.region(index) instanceof HardwareRegion region && region.isReadable())) {
        return false;
      }
    }
    return true;
  }

  /** Each entry keeps its key, for a provider that ignores the inline flag. */
  static long writeInline(long list, WorkRequest request) {
    long at = list;
    for (int index = 0; index < request.buffers(); index++, at += Sge.SIZE) {
      HardwareRegion region = (HardwareRegion) request.region(index);
      Sge.ADDR.set(at, region.hostAddress + request.offset(index));
      Sge.LENGTH.set(at, request.length(index));
      Sge.LKEY.set(at, region.localKey());
    }
    return at;
  }

  /** Turns such a list into {@code ibv_data_buf}s, whose longer length lies over the key. */
  static long asDataBuffers(long list, WorkRequest request) {
    for (int index = 0; index < request.buffers(); index++) {
      DataBuf.LENGTH.set(list + (long) index * DataBuf.SIZE, request.length(index));
    }
    return list;
  }
}
