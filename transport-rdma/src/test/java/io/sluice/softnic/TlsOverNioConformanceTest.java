package io.sluice.softnic;

import io.sluice.softnic.tcp.SocketTransport;
import io.sluice.softnic.tcp.TcpWire;
import io.sluice.softnic.tcp.Tls;
import io.sluice.verbs.Fabric;

/** The other half of each of the tcp wire's choices: NIO rather than epoll, and TLS. */
class TlsOverNioConformanceTest extends TcpConformanceTest {
  @Override
  protected Fabric openFabric() {
    return new SoftFabric(
        new TcpWire(SocketTransport.NIO, new Tls(Certificates.CLIENT, Certificates.SERVER)));
  }
}
