package io.sluice.processes;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class LeaksTest extends LeakCases {
  LeaksTest() {
    super(SOFTWARE, 200);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void tenThousandConnectsAndClosesLeaveNothing() {
    cycle(10_000);
  }
}
