package io.sluice.verbs.conformance;

import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The contracts of {@code io.sluice.verbs} and of slot ports, as tests that run unchanged on every
 * device. A device joins by extending this class. Tests ask for capabilities, never for the device,
 * and assert that a missing feature is refused by name.
 */
@ExtendWith(RigResolver.class)
public abstract class VerbsConformance extends Subject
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
        DeviceCases,
        PortCases {}
