package io.sluice.processes;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each kill costs a new JVM, which is slow in an emulator, so some are left to the long run. */
@Tag("device")
@SuppressWarnings("JUnitMethodInvoked") // Overridden only to be tagged.
class RdmaDeathsTest extends DeathCases {
  RdmaDeathsTest() {
    super(List.of("rdma"), Duration.ofSeconds(6));
  }

  @Test
  @Tag("soak")
  @Override
  void aClientKilledInTheHandshakeLeavesNothing() {
    super.aClientKilledInTheHandshakeLeavesNothing();
  }

  @Test
  @Tag("soak")
  @Override
  void aServerKilledInTheHandshakeFailsTheConnect() {
    super.aServerKilledInTheHandshakeFailsTheConnect();
  }
}
