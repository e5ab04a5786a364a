package io.sluice.verbs.conformance;

import io.sluice.fabrics.PolledWires;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.LinkLayer;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtendWith;

/** The wire port as the simulation drives it. */
@ExtendWith(RigResolver.class)
class PolledSimPortTest extends Subject implements PortCases {
  private final SimulatedNetwork network =
      new SimulatedNetwork(1, System::nanoTime, LinkLayer.ROCE);
  private int hosts;

  PolledSimPortTest() {
    PolledWires.use(network);
  }

  @Override
  protected Fabric openFabric() {
    return network.host("host" + hosts++).open();
  }

  @Override
  protected Address listenAddress() {
    return Address.parse("sim://listener");
  }

  @Override
  protected Address unusedAddress() {
    return Address.parse("sim://nobody");
  }

  @Override
  protected Optional<String> column() {
    return Optional.of("sim polled");
  }
}
