package io.sluice.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** The scope of memory keys: a queue pair can use only the memory of its own domain. */
public interface ProtectionDomain extends AutoCloseable {
  /**
   * Registers native memory, which must stay alive until the region closes. Unlike other verbs, any
   * thread may call this, provided that it does not race with {@link #close}.
   */
  MemoryRegion register(MemorySegment memory, Set<Access> access);

  /**
   * Registers part of a dma-buf, such as GPU memory, at {@code address}. Needs {@link
   * Feature#DMA_BUF}.
   */
  MemoryRegion registerDmaBuf(
      int descriptor, long offset, long length, long address, Set<Access> access);

  /** Allocates an unbound window. Needs the {@link Feature} of its type. */
  MemoryWindow allocateWindow(MemoryWindow.Type type);

  /**
   * Creates a queue pair in {@link QueuePairState#RESET}, to connect by hand. Needs {@link
   * Feature#MANUAL_CONNECTION}.
   */
  QueuePair createQueuePair(ServiceType type, QueuePairSpec spec);

  /**
   * Creates a receive queue for several queue pairs. Needs {@link Feature#SHARED_RECEIVE_QUEUE}.
   */
  SharedReceiveQueue createSharedReceiveQueue(int depth, int maxBuffers);

  /** Creates a destination for datagrams. Needs {@link Feature#DATAGRAM}. */
  AddressHandle createAddressHandle(AddressHandleAttributes route);

  /** Frees the domain; refused while anything made from it is open. */
  @Override
  void close();
}
