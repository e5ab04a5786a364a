package io.sluice.processes;

import java.time.Duration;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class DeathsTest extends DeathCases {
  DeathsTest() {
    super(SOFTWARE, Duration.ofSeconds(2));
  }
}
