package io.sluice.verbs.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Address;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Feature;
import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.conformance.VerbsConformance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The conformance suite on the real device that owns {@code RDMA_ADDR}. */
@Tag("device")
class IbverbsConformanceTest extends VerbsConformance {
  /** Set by {@code tools/device-tests --rdma-core}. */
  private static final String RDMA_CORE = System.getenv("RDMA_CORE");

  private static String provider;

  @Test
  void rxeHasTheExtendedPollFromRelease59() throws IOException {
    Nic nic = nic();
    if (RDMA_CORE != null) {
      assertThat(Files.readString(Path.of("/proc/self/maps")))
          .contains(RDMA_CORE + "/lib/libibverbs");
    }
    if (nic.provider.name().equals("rxe")) {
      assertThat(nic.capabilities.has(Feature.EXTENDED_POLL))
          .isEqualTo(nic.provider.release() >= 59);
    }
  }

  private Nic nic() {
    try (Fabric fabric = openFabric()) {
      Endpoint endpoint =
          fabric.resolve(unusedAddress(), Duration.ofSeconds(30), ServiceType.RELIABLE);
      while (fabric.pollEvents(_ -> {}) == 0) {
        fabric.await(1_000_000);
      }
      return ((HardwareDevice) endpoint.device()).nic;
    }
  }

  @Override
  protected boolean isAlone() {
    return System.getenv("SOFT_RDMA") != null;
  }

  @Override
  protected boolean prefersExtended() {
    return RDMA_CORE != null;
  }

  @Override
  protected Fabric openFabric() {
    return IbverbsFabric.open(RdmaOptions.NONE);
  }

  @Override
  protected Address listenAddress() {
    return Address.parse("rdma://" + System.getenv("RDMA_ADDR") + ":0");
  }

  @Override
  protected Address unusedAddress() {
    return Address.parse("rdma://" + System.getenv("RDMA_ADDR") + ":7");
  }

  @Override
  protected Optional<String> column() {
    if (provider == null) {
      provider = nic().provider.name();
    }
    return Optional.of(provider).filter(Set.of("rxe", "siw")::contains);
  }
}
