package io.sluice.softnic;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;

class ShmConformanceTest extends NamedConformance {
  ShmConformanceTest() {
    super(Scheme.SHM);
  }

  @Override
  protected Fabric openFabric() {
    return Fabrics.open(Scheme.SHM);
  }

  @Override
  protected String column() {
    return "shm";
  }
}
