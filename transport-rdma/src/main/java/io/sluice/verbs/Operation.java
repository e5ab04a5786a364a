package io.sluice.verbs;

import org.jspecify.annotations.Nullable;

/** What a {@link SendRequest} does: the values of {@code ibv_wr_opcode}, in its order. */
public enum Operation {
  WRITE(null),
  WRITE_WITH_IMMEDIATE(Feature.WRITE_IMMEDIATE),
  SEND(null),
  SEND_WITH_IMMEDIATE(Feature.SEND_IMMEDIATE),
  READ(null),
  COMPARE_AND_SWAP(Feature.ATOMICS),
  FETCH_AND_ADD(Feature.ATOMICS),
  LOCAL_INVALIDATE(Feature.LOCAL_INVALIDATE),
  BIND_WINDOW(null),
  SEND_WITH_INVALIDATE(Feature.SEND_INVALIDATE);

  private final @Nullable Feature feature;

  Operation(@Nullable Feature feature) {
    this.feature = feature;
  }

  /**
   * The feature that it needs, if any. A window's feature is checked when the window is allocated.
   */
  public @Nullable Feature feature() {
    return feature;
  }
}
