package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.ibverbs.CmAbi.CmEvent;
import io.sluice.verbs.ibverbs.CmAbi.ConnParam;
import io.sluice.verbs.ibverbs.CmAbi.UdParam;
import org.jspecify.annotations.Nullable;

/** Turns an {@code rdma_cm_event} into a value that outlives it, with its cause in plain words. */
final class ConnectionEvents {
  // InfiniBand's reject reasons, which no user-space header defines.
  private static final int NO_SUCH_SERVICE = 8;
  private static final int REFUSED_BY_APPLICATION = 28;

  private ConnectionEvents() {}

  static ConnectionEvent of(ConnectionEvent.Type type, HardwareEndpoint endpoint, int status) {
    return new ConnectionEvent(
        type, endpoint, null, status, explain(type, endpoint, status), new byte[0], 0, 0, null);
  }

  static ConnectionEvent read(
      long event,
      ConnectionEvent.Type type,
      HardwareEndpoint endpoint,
      @Nullable Listener listener) {
    int status = CmEvent.STATUS.get(event);
    byte[] data;
    int responderResources = 0;
    int initiatorDepth = 0;
    ConnectionEvent.Destination destination = null;
    if (endpoint.type == ServiceType.RELIABLE) {
      long connection = CmEvent.CONN.of(event);
      data =
          copy(ConnParam.PRIVATE_DATA.get(connection), ConnParam.PRIVATE_DATA_LEN.get(connection));
      responderResources = ConnParam.RESPONDER_RESOURCES.get(connection);
      initiatorDepth = ConnParam.INITIATOR_DEPTH.get(connection);
    } else {
      long datagram = CmEvent.UD.of(event);
      data = copy(UdParam.PRIVATE_DATA.get(datagram), UdParam.PRIVATE_DATA_LEN.get(datagram));
      if (type == ConnectionEvent.Type.ESTABLISHED || type == ConnectionEvent.Type.MULTICAST_JOIN) {
        destination =
            new ConnectionEvent.Destination(
                Marshal.readRoute(UdParam.AH_ATTR.of(datagram)),
                UdParam.QP_NUM.get(datagram),
                UdParam.QKEY.get(datagram));
      }
    }
    String explanation = explain(type, endpoint, status);
    return new ConnectionEvent(
        type,
        endpoint,
        listener,
        status,
        explanation,
        data,
        responderResources,
        initiatorDepth,
        destination);
  }

  private static byte[] copy(long address, int length) {
    return address == 0 ? new byte[0] : Struct.bytes(address, length);
  }

  private static String explain(ConnectionEvent.Type type, HardwareEndpoint endpoint, int status) {
    Address peer = endpoint.peerAddress();
    String code =
        " (" + (status < 0 ? endpoint.libraries.describe(-status) : "status " + status) + "). ";
    return switch (type) {
      case ADDR_ERROR -> "Could not resolve " + peer + code + Errno.CHECK_ADDRESS;
      case ROUTE_ERROR ->
          "There is no route to "
              + peer
              + code
              + (peer.socket().getAddress().isLoopbackAddress()
                  ? Errno.CHECK_ADDRESS
                  : "Check that both ports are active and, on InfiniBand, that a subnet manager runs.");
      case REJECTED -> rejection(peer, status, code);
      case UNREACHABLE ->
          peer
              + " did not answer"
              + code
              + "Check that it is up, listening and has an RDMA device.";
      case CONNECT_ERROR ->
          "The connection with " + peer + " failed while being set up" + code + "Try again.";
      case DISCONNECTED ->
          status == 0 ? "" : peer + " did not answer the disconnect" + code + "It may be down.";
      case DEVICE_REMOVAL -> "The RDMA device was removed. Close everything that was made from it.";
      case ADDR_CHANGE -> "The local address moved to another device. Connect or listen again.";
      case MULTICAST_ERROR ->
          "The multicast group was lost or refused" + code + "Leave it and join again.";
      default -> "";
    };
  }

  private static String rejection(Address peer, int status, String code) {
    if (status == NO_SUCH_SERVICE) {
      return "Nobody is listening on " + peer + ". Start the server, or check the port.";
    }
    if (status == REFUSED_BY_APPLICATION || status == -Errno.ECONNRESET) {
      return peer + " refused the connection. Its private data or its log may say why.";
    }
    // Some iWARP devices report an absent listener and a refusal alike.
    return status == -Errno.ECONNREFUSED
        ? "Nobody is listening on " + peer + ", or it refused. Start the server, or check the port."
        : peer
            + " rejected the connection"
            + code
            + "Check that both ends ask for the same service.";
  }
}
