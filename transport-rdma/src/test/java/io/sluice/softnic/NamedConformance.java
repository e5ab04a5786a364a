package io.sluice.softnic;

import io.sluice.verbs.Address;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.conformance.VerbsConformance;

/** The conformance suite on a wire whose addresses are names. */
abstract class NamedConformance extends VerbsConformance {
  private final Scheme scheme;

  NamedConformance(Scheme scheme) {
    this.scheme = scheme;
  }

  @Override
  protected Address listenAddress() {
    return unusedAddress();
  }

  @Override
  protected Address unusedAddress() {
    return Address.parse(scheme + "://test-" + java.util.UUID.randomUUID());
  }
}
