package io.sluice.verbs.simulated;

import io.sluice.verbs.Fabric;
import io.sluice.verbs.simulated.tcp.Sockets;
import io.sluice.verbs.simulated.tcp.TcpWire;
import io.sluice.verbs.simulated.tcp.Tls;

/** The other half of each of the tcp wire's choices: NIO rather than epoll, and TLS. */
class TlsOverNioConformanceTest extends TcpConformanceTest {
  @Override
  protected Fabric openFabric() {
    return new SoftFabric(
        new TcpWire(Sockets.NIO, new Tls(Certificates.CLIENT, Certificates.SERVER)));
  }
}
