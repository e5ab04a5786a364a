package io.sluice.processes;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** Each kill costs a new JVM, which is slow in an emulator, so these are left to the long run. */
@Tag("device")
@Tag("soak")
class RdmaDeathsTest extends DeathCases {
  RdmaDeathsTest() {
    super(List.of("rdma"), Duration.ofSeconds(6));
  }
}
