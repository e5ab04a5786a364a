package io.sluice.verbs.ibverbs;

import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ibverbs.VerbsAbi.Mr;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_mr}. */
final class HardwareRegion extends Resource implements MemoryRegion {
  final HardwareDomain domain;
  final long hostAddress;
  // Also keeps the memory of an automatic arena from being freed. Null for a dma-buf.
  private final MemorySegment.@Nullable Scope scope;
  private final long address;
  private final long length;
  private final int localKey;
  private final int remoteKey;

  HardwareRegion(
      HardwareDomain domain,
      long pointer,
      long address,
      long length,
      @Nullable MemorySegment memory) {
    super(domain.fabric, "memory region", pointer, List.of(domain));
    this.domain = domain;
    this.address = address;
    this.length = length;
    hostAddress = memory == null ? 0 : memory.address();
    scope = memory == null ? null : memory.scope();
    localKey = Mr.LKEY.get(pointer);
    remoteKey = Mr.RKEY.get(pointer);
  }

  /** Whether the CPU may read it at {@link #hostAddress}. */
  boolean isReadable() {
    return !isClosed() && scope != null && scope.isAlive();
  }

  @Override
  public long address() {
    return address;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public int localKey() {
    return localKey;
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  void destroy() {
    destroyWith(NativeFunction.IBV_DEREG_MR);
  }
}
