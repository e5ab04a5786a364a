package io.sluice.verbs;

import org.jspecify.annotations.Nullable;

/**
 * How to reach a port ({@code ibv_ah_attr}).
 *
 * @param port the local port to send from
 * @param destinationLid the peer's local identifier, on InfiniBand
 * @param serviceLevel the service level
 * @param sourcePathBits the low bits of the source LID
 * @param staticRate the {@code ibv_rate} code, or 0 for the port's rate
 * @param global the global route, which RoCE always needs
 */
public record AddressHandleAttributes(
    int port,
    int destinationLid,
    int serviceLevel,
    int sourcePathBits,
    int staticRate,
    @Nullable GlobalRoute global) {

  /** The route to {@code peer} from row {@code sourceGidIndex} of a local port's GID table. */
  public static AddressHandleAttributes toGid(int port, int sourceGidIndex, Gid peer) {
    return new AddressHandleAttributes(
        port, 0, 0, 0, 0, new GlobalRoute(peer, sourceGidIndex, 0, 64, 0));
  }

  /**
   * The fields of a global routing header.
   *
   * @param destination the peer's GID
   * @param sourceGidIndex the row of the local GID table to send from
   * @param flowLabel the flow label
   * @param hopLimit the routers that a packet may cross
   * @param trafficClass the traffic class
   */
  public record GlobalRoute(
      Gid destination, int sourceGidIndex, int flowLabel, int hopLimit, int trafficClass) {}
}
