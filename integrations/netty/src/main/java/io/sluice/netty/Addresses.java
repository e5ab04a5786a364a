package io.sluice.netty;

import io.netty.util.NetUtil;
import io.sluice.verbs.Address;
import io.sluice.verbs.Scheme;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Turns socket addresses into Sluice's, and makes up ports where a device has only names. */
final class Addresses {
  private static final int FIRST_DYNAMIC_PORT = 49_152;
  private static final int DYNAMIC_PORTS = 16_384;
  private static final AtomicInteger PORTS =
      new AtomicInteger(ThreadLocalRandom.current().nextInt());

  private Addresses() {}

  static InetSocketAddress inet(SocketAddress address) {
    if (address instanceof InetSocketAddress inet) {
      return inet;
    }
    throw new UnsupportedAddressTypeException();
  }

  static Address of(Scheme scheme, InetSocketAddress socket) {
    if (!scheme.hasPort()) {
      return Address.parse(scheme + "://" + hostName(socket) + ":" + socket.getPort());
    }
    if (socket.isUnresolved()) {
      throw new UnresolvedAddressException();
    }
    return Address.of(scheme, socket);
  }

  /** One name for every way to say "this host", so that a client finds a server on the wildcard. */
  private static String hostName(InetSocketAddress socket) {
    InetAddress host =
        socket.isUnresolved()
            ? NetUtil.createInetAddressFromIpAddressString(socket.getHostString())
            : socket.getAddress();
    if (host == null) {
      return socket.getHostString().toLowerCase(Locale.ROOT);
    }
    return isThisHost(host) ? "localhost" : host.getHostAddress().replaceFirst("%.*", "");
  }

  static boolean isThisHost(InetAddress host) {
    return host.isAnyLocalAddress() || host.isLoopbackAddress();
  }

  static InetSocketAddress withPort(InetSocketAddress socket, int port) {
    return socket.isUnresolved()
        ? InetSocketAddress.createUnresolved(socket.getHostString(), port)
        : new InetSocketAddress(socket.getAddress(), port);
  }

  static int nextPort() {
    return FIRST_DYNAMIC_PORT + Math.floorMod(PORTS.getAndIncrement(), DYNAMIC_PORTS);
  }

  /** The end of a connection that dialled, which on a device with names has no address. */
  static InetSocketAddress dialler(Address address) {
    return address.scheme().hasPort()
        ? address.socket()
        : new InetSocketAddress(NetUtil.LOCALHOST, nextPort());
  }
}
