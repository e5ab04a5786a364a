package io.sluice.verbs.simulated.sim;

import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.simulated.wire.Circuit;
import io.sluice.verbs.simulated.wire.Terminal;
import java.util.function.Function;

/** A name that is listened on. Names are the network's, whichever host holds them. */
record SimListener(SimWire wire, Address address, Function<Circuit, Terminal> acceptor)
    implements Listener {
  @Override
  public void close() {
    wire.network.listeners.remove(address.name(), this);
  }
}
