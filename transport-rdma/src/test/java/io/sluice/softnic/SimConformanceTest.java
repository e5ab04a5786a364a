package io.sluice.softnic;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;

class SimConformanceTest extends NamedConformance {
  SimConformanceTest() {
    super(Scheme.SIM);
  }

  @Override
  protected Fabric openFabric() {
    return Fabrics.open(Scheme.SIM);
  }

  @Override
  protected String column() {
    return "sim RoCE";
  }
}
