package io.sluice.softnic;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Scheme;
import java.util.Optional;

class ShmConformanceTest extends NamedConformance {
  ShmConformanceTest() {
    super(Scheme.SHM);
  }

  @Override
  protected Fabric openFabric() {
    return Fabrics.open(Scheme.SHM);
  }

  @Override
  protected Optional<String> column() {
    return Optional.of("shm");
  }
}
