package io.sluice;

import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.LinkLayer;
import org.junit.jupiter.api.AutoClose;

/** The cases in which iWARP differs, on a simulator that keeps its rules more strictly than siw. */
class OnSimIwarpTest implements RegionCases, RegionSafetyCases, RawCases {
  @AutoClose
  private final Rig rig = new Rig(new SimulatedNetwork(1, System::nanoTime, LinkLayer.IWARP));

  @Override
  public Rig rig() {
    return rig;
  }
}
