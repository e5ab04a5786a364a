package io.sluice.verbs;

/** The kind of fabric that a device is, or behaves as. */
public enum LinkLayer {
  /** InfiniBand or Omni-Path. */
  INFINIBAND(56, 196, 148),
  /** RDMA over Converged Ethernet. */
  ROCE(56, 196, 148),
  /**
   * RDMA over TCP: the initiator sends first, and a READ's sink needs {@link Access#REMOTE_WRITE}.
   * Its own handshake takes 4 of the 255 bytes of private data.
   */
  IWARP(251, 251, 251),
  /** AWS Elastic Fabric Adapter, which has no connections. */
  EFA(0, 0, 0);

  private final int connectData;
  private final int acceptData;
  private final int rejectData;

  LinkLayer(int connectData, int acceptData, int rejectData) {
    this.connectData = connectData;
    this.acceptData = acceptData;
    this.rejectData = rejectData;
  }

  /** The most bytes of private data in a connect. */
  public int maxConnectData() {
    return connectData;
  }

  /** The most bytes of private data in an accept. */
  public int maxAcceptData() {
    return acceptData;
  }

  /** The most bytes of private data in a reject. */
  public int maxRejectData() {
    return rejectData;
  }
}
