package io.sluice.verbs.ibverbs;

import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Gid;
import io.sluice.verbs.PathRecord;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.ibverbs.CmAbi.PathRec;
import io.sluice.verbs.ibverbs.SystemAbi.Ipv4;
import io.sluice.verbs.ibverbs.SystemAbi.Ipv6;
import io.sluice.verbs.ibverbs.VerbsAbi.AhAttr;
import io.sluice.verbs.ibverbs.VerbsAbi.GidRaw;
import io.sluice.verbs.ibverbs.VerbsAbi.QpAttr;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Copies the verbs interface's values to and from zeroed C structs. */
final class Marshal {
  private Marshal() {}

  static Gid readGid(long at) {
    return new Gid(
        Long.reverseBytes(GidRaw.SUBNET_PREFIX.get(at)),
        Long.reverseBytes(GidRaw.INTERFACE_ID.get(at)));
  }

  static void write(long at, Gid gid) {
    GidRaw.SUBNET_PREFIX.set(at, Long.reverseBytes(gid.subnetPrefix()));
    GidRaw.INTERFACE_ID.set(at, Long.reverseBytes(gid.interfaceId()));
  }

  static AddressHandleAttributes readRoute(long at) {
    return new AddressHandleAttributes(
        AhAttr.PORT_NUM.get(at),
        AhAttr.DLID.get(at),
        AhAttr.SL.get(at),
        AhAttr.SRC_PATH_BITS.get(at),
        AhAttr.STATIC_RATE.get(at),
        AhAttr.IS_GLOBAL.get(at) == 0
            ? null
            : new AddressHandleAttributes.GlobalRoute(
                readGid(AhAttr.DGID.of(at)),
                AhAttr.SGID_INDEX.get(at),
                AhAttr.FLOW_LABEL.get(at),
                AhAttr.HOP_LIMIT.get(at),
                AhAttr.TRAFFIC_CLASS.get(at)));
  }

  static void write(long at, AddressHandleAttributes route) {
    AhAttr.PORT_NUM.set(at, route.port());
    AhAttr.DLID.set(at, route.destinationLid());
    AhAttr.SL.set(at, route.serviceLevel());
    AhAttr.SRC_PATH_BITS.set(at, route.sourcePathBits());
    AhAttr.STATIC_RATE.set(at, route.staticRate());
    AddressHandleAttributes.GlobalRoute global = route.global();
    if (global != null) {
      AhAttr.IS_GLOBAL.set(at, 1);
      write(AhAttr.DGID.of(at), global.destination());
      AhAttr.SGID_INDEX.set(at, global.sourceGidIndex());
      AhAttr.FLOW_LABEL.set(at, global.flowLabel());
      AhAttr.HOP_LIMIT.set(at, global.hopLimit());
      AhAttr.TRAFFIC_CLASS.set(at, global.trafficClass());
    }
  }

  static QueuePairAttributes readAttributes(long at) {
    return new QueuePairAttributes(
        QpAttr.PORT_NUM.get(at),
        QpAttr.PKEY_INDEX.get(at),
        QpAttr.QKEY.get(at),
        Codes.access(QpAttr.QP_ACCESS_FLAGS.get(at)),
        readRoute(QpAttr.AH_ATTR.of(at)),
        Codes.mtuBytes(QpAttr.PATH_MTU.get(at)),
        QpAttr.DEST_QP_NUM.get(at),
        QpAttr.RQ_PSN.get(at),
        QpAttr.SQ_PSN.get(at),
        QpAttr.MAX_DEST_RD_ATOMIC.get(at),
        QpAttr.MAX_RD_ATOMIC.get(at),
        QpAttr.MIN_RNR_TIMER.get(at),
        QpAttr.TIMEOUT.get(at),
        QpAttr.RETRY_CNT.get(at),
        QpAttr.RNR_RETRY.get(at));
  }

  static void write(long at, QueuePairAttributes attributes) {
    QpAttr.PORT_NUM.set(at, attributes.port());
    QpAttr.PKEY_INDEX.set(at, attributes.partitionKeyIndex());
    QpAttr.QKEY.set(at, attributes.queueKey());
    QpAttr.QP_ACCESS_FLAGS.set(at, Codes.flags(attributes.access()));
    write(QpAttr.AH_ATTR.of(at), attributes.route());
    QpAttr.PATH_MTU.set(at, Codes.mtuCode(attributes.pathMtuBytes()));
    QpAttr.DEST_QP_NUM.set(at, attributes.peerNumber());
    QpAttr.RQ_PSN.set(at, attributes.receiveSequence());
    QpAttr.SQ_PSN.set(at, attributes.sendSequence());
    QpAttr.MAX_DEST_RD_ATOMIC.set(at, attributes.responderResources());
    QpAttr.MAX_RD_ATOMIC.set(at, attributes.initiatorDepth());
    QpAttr.MIN_RNR_TIMER.set(at, attributes.minRnrTimer());
    QpAttr.TIMEOUT.set(at, attributes.timeout());
    QpAttr.RETRY_CNT.set(at, attributes.retryCount());
    QpAttr.RNR_RETRY.set(at, attributes.rnrRetryCount());
  }

  static PathRecord readPath(long at) {
    return new PathRecord(
        readGid(PathRec.DGID.of(at)),
        readGid(PathRec.SGID.of(at)),
        PathRec.DLID.getBigEndian(at),
        PathRec.SLID.getBigEndian(at),
        PathRec.RAW_TRAFFIC.get(at) != 0,
        Integer.reverseBytes(PathRec.FLOW_LABEL.get(at)),
        PathRec.HOP_LIMIT.get(at),
        PathRec.TRAFFIC_CLASS.get(at),
        PathRec.REVERSIBLE.get(at) != 0,
        PathRec.NUMB_PATH.get(at),
        PathRec.PKEY.getBigEndian(at),
        PathRec.SL.get(at),
        PathRec.MTU_SELECTOR.get(at),
        PathRec.MTU.get(at),
        PathRec.RATE_SELECTOR.get(at),
        PathRec.RATE.get(at),
        PathRec.PACKET_LIFE_TIME_SELECTOR.get(at),
        PathRec.PACKET_LIFE_TIME.get(at),
        PathRec.PREFERENCE.get(at));
  }

  /** Reads a {@code sockaddr}; one that is not set yet reads as 0.0.0.0:0. */
  static InetSocketAddress readSocket(long at) {
    try {
      if (Ipv6.SIN6_FAMILY.get(at) == Ipv6.AF_INET6) {
        byte[] host = Struct.bytes(Ipv6.SIN6_ADDR.of(at), 16);
        int scope = Ipv6.SIN6_SCOPE_ID.get(at);
        return new InetSocketAddress(
            scope == 0
                ? InetAddress.getByAddress(host)
                : Inet6Address.getByAddress(null, host, scope),
            Ipv6.SIN6_PORT.getBigEndian(at));
      }
      return new InetSocketAddress(
          InetAddress.getByAddress(Struct.bytes(Ipv4.SIN_ADDR.of(at), 4)),
          Ipv4.SIN_PORT.getBigEndian(at));
    } catch (UnknownHostException wrongLength) {
      throw new AssertionError(wrongLength);
    }
  }

  /** The address of a new {@code sockaddr}. */
  static long socket(Arena arena, InetSocketAddress socket) {
    long at = Struct.allocate(arena, Ipv6.SIZE);
    if (socket.getAddress() instanceof Inet6Address host) {
      Ipv6.SIN6_FAMILY.set(at, Ipv6.AF_INET6);
      Ipv6.SIN6_PORT.setBigEndian(at, socket.getPort());
      Struct.put(Ipv6.SIN6_ADDR.of(at), host.getAddress());
      Ipv6.SIN6_SCOPE_ID.set(at, host.getScopeId());
    } else {
      Ipv4.SIN_FAMILY.set(at, Ipv4.AF_INET);
      Ipv4.SIN_PORT.setBigEndian(at, socket.getPort());
      Struct.put(Ipv4.SIN_ADDR.of(at), socket.getAddress().getAddress());
    }
    return at;
  }
}
