package io.sluice.verbs.conformance;

import io.sluice.fabrics.SimulatedHost;
import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;

/** A simulated host that has both ends of every connection. */
final class SimulatedSubject extends Subject {
  private final SimulatedHost host;

  SimulatedSubject(SimulatedHost host) {
    this.host = host;
  }

  @Override
  protected Fabric openFabric() {
    return host.open();
  }

  @Override
  protected Address listenAddress() {
    return Address.parse("sim://listener");
  }

  @Override
  protected Address unusedAddress() {
    return Address.parse("sim://nobody");
  }
}
