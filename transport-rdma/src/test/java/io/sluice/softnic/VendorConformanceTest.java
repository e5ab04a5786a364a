package io.sluice.softnic;

import io.sluice.fabrics.NicProfile;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The conformance suite on each vendor's profile, which it treats as it would that card. */
@ParameterizedClass
@EnumSource(
    mode = EnumSource.Mode.EXCLUDE,
    names = {"ROCE", "IWARP"})
class VendorConformanceTest extends NamedConformance {
  private final SimulatedNetwork network;
  private int hosts;

  VendorConformanceTest(NicProfile profile) {
    super(Scheme.SIM);
    network = new SimulatedNetwork(1, System::nanoTime, profile);
    network.latency(random -> random.nextLong(20_000));
  }

  @Override
  protected Fabric openFabric() {
    return network.host("host" + hosts++).open();
  }
}
