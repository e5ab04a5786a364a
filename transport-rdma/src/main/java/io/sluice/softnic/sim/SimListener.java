package io.sluice.softnic.sim;

import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import java.util.function.Function;

/** A name that is listened on. Names are the network's, whichever host holds them. */
record SimListener(SimWire wire, Address address, Function<Circuit, PacketHandler> acceptor)
    implements Listener {
  @Override
  public void close() {
    wire.network.listeners.remove(address.name(), this);
  }
}
