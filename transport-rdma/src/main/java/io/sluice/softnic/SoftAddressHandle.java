package io.sluice.softnic;

import io.sluice.verbs.AddressHandle;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Gid;

/** A destination for datagrams. */
final class SoftAddressHandle extends SoftResource implements AddressHandle {
  final SoftDomain domain;
  final Gid destination;

  SoftAddressHandle(SoftDomain domain, AddressHandleAttributes route) {
    super(domain.fabric, "address handle");
    this.domain = domain;
    destination = SoftDevice.destination(route);
    open(domain);
  }
}
