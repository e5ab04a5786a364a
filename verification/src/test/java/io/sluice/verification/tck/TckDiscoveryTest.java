package io.sluice.verification.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The TCK is written for TestNG. Without that engine, a build would skip it in silence. */
class TckDiscoveryTest {
  @Test
  void theJUnitPlatformFindsTheTck() {
    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(selectClass(PublishersTck.Receive.class))
            .build();
    assertThat(
            LauncherFactory.create().discover(request).countTestIdentifiers(TestIdentifier::isTest))
        .isEqualTo(38);
  }
}
