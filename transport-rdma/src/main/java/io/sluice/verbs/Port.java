package io.sluice.verbs;

import java.util.List;

/**
 * One port of a device.
 *
 * @param number from 1
 * @param active whether it can carry traffic
 * @param mtuBytes the active MTU
 * @param lid the InfiniBand local identifier, or 0
 * @param gids the GID table, without its holes
 */
public record Port(int number, boolean active, int mtuBytes, int lid, List<GidEntry> gids) {
  /** Copies the table. */
  public Port {
    gids = List.copyOf(gids);
  }

  /**
   * One row of a GID table.
   *
   * @param index the row's place in the table
   * @param gid the identifier
   * @param type the protocol that it is for
   * @param interfaceIndex the network interface that it belongs to, or 0
   */
  public record GidEntry(int index, Gid gid, GidType type, int interfaceIndex) {}

  /** The protocols of {@code ibv_gid_type}, in its order. */
  public enum GidType {
    IB,
    ROCE_V1,
    ROCE_V2
  }
}
