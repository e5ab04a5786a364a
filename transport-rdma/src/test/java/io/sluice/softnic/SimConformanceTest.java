package io.sluice.softnic;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;
import java.util.Optional;

class SimConformanceTest extends NamedConformance {
  SimConformanceTest() {
    super(Scheme.SIM);
  }

  @Override
  protected Fabric openFabric() {
    return Fabrics.open(Scheme.SIM);
  }

  @Override
  protected Optional<String> column() {
    return Optional.of("sim RoCE");
  }
}
