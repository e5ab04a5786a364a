package io.sluice.verbs.conformance;

import io.sluice.verbs.Address;
import io.sluice.verbs.Fabric;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The contract of {@code io.sluice.verbs}, as tests that run unchanged on every device. A device
 * joins by extending this class. Tests ask for capabilities, never for the device, and assert that
 * a missing feature is refused by name.
 */
@ExtendWith(RigResolver.class)
public abstract class VerbsConformance
    implements ConnectionCases,
        MessageCases,
        PostingCases,
        RemoteMemoryCases,
        ProtectionCases,
        AtomicCases,
        WindowCases,
        FailureCases,
        NotificationCases,
        SharedReceiveCases,
        ManualConnectionCases,
        DatagramCases,
        LifetimeCases,
        DeviceCases {

  /** Opens a new fabric, which can reach the others that the same test opens. */
  protected abstract Fabric openFabric();

  /** A free address to listen on; port 0 will do. Asked at most once in a test. */
  protected abstract Address listenAddress();

  /** An address on this host where nobody listens. */
  protected abstract Address unusedAddress();

  /** The heading of the device's column in {@code docs/devices.md}. */
  protected abstract String column();

  /** Whether every case should post and poll through the extended interfaces, where it can. */
  protected boolean prefersExtended() {
    return false;
  }
}
