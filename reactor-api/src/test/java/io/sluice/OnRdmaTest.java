package io.sluice;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("device")
class OnRdmaTest extends OnEveryDevice {
  OnRdmaTest() {
    super("rdma");
  }

  /** An emulator takes minutes to pin that much. */
  @Test
  @Tag("soak")
  @Override
  @SuppressWarnings("JUnitMethodInvoked")
  public void aRegionMayBeLargerThanTwoGibibytes() throws Throwable {
    super.aRegionMayBeLargerThanTwoGibibytes();
  }
}
