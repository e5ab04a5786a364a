package io.sluice.verbs.ibverbs;

import java.util.Optional;
import org.junit.jupiter.api.Tag;

/** The conformance suite as it runs on a card that the manual does not list. */
@Tag("device")
@Tag("soak")
class UnlistedConformanceTest extends IbverbsConformanceTest {
  @Override
  protected Optional<String> column() {
    return Optional.empty();
  }
}
