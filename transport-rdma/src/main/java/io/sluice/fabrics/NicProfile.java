package io.sluice.fabrics;

import io.sluice.softnic.NicModel;
import io.sluice.softnic.NicModel.Errno;
import io.sluice.verbs.Access;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Feature;
import io.sluice.verbs.LinkLayer;
import org.agrona.BitUtil;

/**
 * What a simulated NIC behaves as. A vendor's profile has the limits and refusals of that family of
 * cards, as they appear through {@code rdma://}. They were read from the drivers' source, not
 * measured on a card; {@code docs/devices.md} gives each with its file.
 */
public enum NicProfile {
  /** A RoCE device with every feature that can be simulated. */
  ROCE(NicModel.roce()),

  /** An iWARP device with none of the protocol's extensions. */
  IWARP(NicModel.iwarp()),

  /** NVIDIA ConnectX, on RoCE. */
  MLX5(
      NicModel.roce()
          .readsInFlight(16)
          // Inline data and its 4-byte header take whole 64-byte blocks.
          .inlineBytes(asked -> BitUtil.align(asked + 4, 64) - 4)),

  /** Intel E810, on iWARP. */
  IRDMA(
      NicModel.iwarp()
          .with(Feature.WRITE_IMMEDIATE)
          .without(Feature.SHARED_RECEIVE_QUEUE)
          .buffers(13, 13)
          .readsInFlight(127)
          .messageBytes(Integer.MAX_VALUE)
          .inlineBytes(101)),

  /** Broadcom NetXtreme-E, on RoCE. */
  BNXT_RE(
      NicModel.roce()
          .withoutWindows()
          .without(Feature.MULTICAST)
          .buffers(6, 6)
          .readsInFlight(126)
          .inlineBytes(96)),

  /** Chelsio T6, on iWARP. */
  CXGB4(
      NicModel.iwarp()
          .queueDepth(0, 8190)
          .completions(65_518)
          .buffers(4, 1)
          .readsInFlight(32)
          .messageBytes(Integer.MAX_VALUE)
          .inlineBytes(_ -> 280)
          .refusingPostsAfterFailure(Errno.EINVAL)),

  /** Microsoft Azure Network Adapter, on RoCE. */
  MANA(
      NicModel.roce()
          .withoutWindows()
          .without(
              Feature.ATOMICS, Feature.SHARED_RECEIVE_QUEUE, Feature.DATAGRAM, Feature.MULTICAST)
          .messageBytes(16 << 20)
          .inlineBytes(0)
          .withoutSolicitedEvents()
          .refusingAccess(Access.REMOTE_ATOMIC, Access.WINDOW_BIND)
          .refusingPostsAfterFailure(Errno.EINVAL)),

  /** Alibaba Elastic RDMA, on iWARP. */
  ERDMA(
      NicModel.iwarp()
          .with(Feature.ATOMICS)
          .without(Feature.SHARED_RECEIVE_QUEUE)
          .queueDepth(1, 8192)
          .buffers(1, 1)
          .messageBytes(Integer.MAX_VALUE)
          .inlineBytes(96)
          .refusingPostsAfterFailure(Errno.EIO));

  @SuppressWarnings("ImmutableEnumChecker") // A model never changes once it is built.
  final NicModel model;

  NicProfile(NicModel.Builder model) {
    this.model = model.build();
  }

  /** The plain profile of {@link LinkLayer#ROCE} or {@link LinkLayer#IWARP}. */
  public static NicProfile of(LinkLayer linkLayer) {
    return switch (linkLayer) {
      case ROCE -> ROCE;
      case IWARP -> IWARP;
      case INFINIBAND, EFA ->
          throw new IllegalArgumentException(
              "There is no " + linkLayer + " profile. Choose ROCE or IWARP.");
    };
  }

  /** What a NIC with this profile reports, including its link layer. */
  public Capabilities capabilities() {
    return model.capabilities();
  }
}
