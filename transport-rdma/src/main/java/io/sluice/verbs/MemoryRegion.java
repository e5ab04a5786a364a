package io.sluice.verbs;

/** Registered memory. */
public interface MemoryRegion extends AutoCloseable {
  /** The address by which a peer names the first byte. */
  long address();

  /** The size in bytes. */
  long length();

  /** The key for local work requests. */
  int localKey();

  /** The key to give to a peer. */
  int remoteKey();

  /** Deregisters: once this returns no peer reaches the memory. Refused while a window is bound. */
  @Override
  void close();
}
