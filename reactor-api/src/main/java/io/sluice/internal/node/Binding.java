package io.sluice.internal.node;

import io.sluice.Server;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Address;
import io.sluice.verbs.VerbsException;
import java.util.List;
import java.util.function.BiFunction;

/** Listens on the first address of a host that this machine has. */
final class Binding extends Opening<Server> {
  private final BiFunction<Poller, Address, Server> listen;

  Binding(
      DefaultNode node,
      Address address,
      Handover<Server> handover,
      BiFunction<Poller, Address, Server> listen) {
    super(node, address, handover);
    this.listen = listen;
  }

  @Override
  void open(List<Address> candidates) {
    for (Address candidate : candidates.subList(0, candidates.size() - 1)) {
      try {
        succeed(listen.apply(poller, candidate));
        return;
      } catch (VerbsException e) {
        if (e.reason() != VerbsException.Reason.ADDRESS_UNAVAILABLE) {
          throw e;
        }
      }
    }
    succeed(listen.apply(poller, candidates.getLast()));
  }
}
