package io.sluice;

import io.sluice.internal.codec.RemoteRegionCodec;
import io.sluice.internal.memory.Grant;
import java.util.Set;

/**
 * A handle to a peer's exposed memory. It works only on the connection that it was exposed to.
 *
 * @param address the first byte, as the peer's device names it
 * @param size the size in bytes
 * @param key the remote key
 * @param rights what may be done
 */
public record RemoteRegion(long address, long size, int key, Set<Access> rights) {
  /** Copies the rights. */
  public RemoteRegion {
    if (size < 0) {
      throw new IllegalArgumentException("A remote region's size cannot be " + size + ".");
    }
    rights = rights instanceof Grant ? rights : Set.copyOf(rights);
  }

  /** The codec for sending handles. */
  public static Codec<RemoteRegion> codec() {
    return RemoteRegionCodec.INSTANCE;
  }
}
