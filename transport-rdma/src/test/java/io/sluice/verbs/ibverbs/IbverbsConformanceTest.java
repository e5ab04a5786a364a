package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.conformance.VerbsConformance;
import org.junit.jupiter.api.Tag;

/** The conformance suite on the real device that owns {@code RDMA_ADDR}. */
@Tag("device")
class IbverbsConformanceTest extends VerbsConformance {
  @Override
  protected Fabric openFabric() {
    return IbverbsFabric.open();
  }

  @Override
  protected Address listenAddress() {
    return Address.parse("rdma://" + System.getenv("RDMA_ADDR") + ":0");
  }

  @Override
  protected Address unusedAddress() {
    return Address.parse("rdma://" + System.getenv("RDMA_ADDR") + ":7");
  }

  @Override
  protected String column() {
    return Host.system().nics().getFirst().provider.name();
  }
}
