package io.sluice.softnic;

import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.Scheme;
import java.util.Optional;

class IwarpSimConformanceTest extends NamedConformance {
  private final SimulatedNetwork network =
      new SimulatedNetwork(1, System::nanoTime, LinkLayer.IWARP);
  private int hosts;

  IwarpSimConformanceTest() {
    super(Scheme.SIM);
    network.latency(random -> random.nextLong(20_000));
  }

  @Override
  protected Fabric openFabric() {
    return network.host("host" + hosts++).open();
  }

  @Override
  protected Optional<String> column() {
    return Optional.of("sim iWARP");
  }
}
