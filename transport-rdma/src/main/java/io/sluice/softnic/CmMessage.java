package io.sluice.softnic;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.WireViolation;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.ServiceType;
import java.util.Arrays;

/**
 * The body of a CONNECT, an ACCEPT or a REJECT.
 *
 * @param type the service of the sender's endpoint
 * @param number the sender's queue pair, or a REJECT's status
 * @param parameters the sender's terms
 */
record CmMessage(ServiceType type, int number, ConnectParameters parameters) {
  private static final int NUMBER = Packet.HEADER_BYTES;
  private static final int DATA = NUMBER + Integer.BYTES;
  private static final int DATAGRAM_FLAG = 1;

  /** Sends it on a circuit that is still empty, and so has room unless it has ended. */
  void send(Circuit circuit, int packetType) {
    byte[] data = parameters.privateData();
    int offset = circuit.claim(DATA + data.length);
    if (offset < 0) {
      return;
    }
    int terms =
        parameters.responderResources()
            | parameters.initiatorDepth() << 8
            | parameters.retryCount() << 16
            | parameters.rnrRetryCount() << 24;
    SegmentBuffer packet = circuit.outbound();
    int flags = type == ServiceType.DATAGRAM ? DATAGRAM_FLAG : 0;
    packet.putLong(offset, Packet.header(packetType, flags, 0, terms));
    packet.putInt(offset + NUMBER, number);
    packet.putBytes(offset + DATA, data);
    circuit.commit();
    circuit.flush();
  }

  /** Reads one. As on hardware, only iWARP keeps the length of private data; others pad it. */
  static CmMessage parse(
      LinkLayer fabric, long header, SegmentBuffer packet, int offset, int length) {
    int limit = maxData(fabric, Packet.type(header));
    int dataBytes = length - DATA;
    int terms = Packet.value(header);
    if (dataBytes < 0 || dataBytes > limit || (terms & 0xf8f80000) != 0) {
      throw new WireViolation("a malformed " + Packet.name(Packet.type(header)));
    }
    byte[] data =
        Arrays.copyOf(
            packet.getBytes(offset + DATA, dataBytes),
            fabric == LinkLayer.IWARP ? dataBytes : limit);
    return new CmMessage(
        (Packet.flags(header) & DATAGRAM_FLAG) != 0 ? ServiceType.DATAGRAM : ServiceType.RELIABLE,
        packet.getInt(offset + NUMBER),
        new ConnectParameters(
            data,
            Math.min(terms & 0xff, NicModel.MAX_READS),
            Math.min(terms >>> 8 & 0xff, NicModel.MAX_READS),
            terms >>> 16 & 0xff,
            terms >>> 24));
  }

  static int maxData(LinkLayer fabric, int packetType) {
    return switch (packetType) {
      case Packet.CONNECT -> fabric.maxConnectData();
      case Packet.ACCEPT -> fabric.maxAcceptData();
      default -> fabric.maxRejectData();
    };
  }
}
