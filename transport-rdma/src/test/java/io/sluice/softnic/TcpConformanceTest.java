package io.sluice.softnic;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.conformance.VerbsConformance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Optional;

class TcpConformanceTest extends VerbsConformance {
  @Override
  protected Fabric openFabric() {
    return Fabrics.open(Scheme.TCP);
  }

  @Override
  protected Address listenAddress() {
    return Address.parse("tcp://127.0.0.1:0");
  }

  @Override
  protected Address unusedAddress() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      return Address.parse("tcp://127.0.0.1:" + socket.getLocalPort());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Optional<String> column() {
    return Optional.of("tcp");
  }
}
