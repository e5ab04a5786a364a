package io.sluice;

import org.junit.jupiter.api.Tag;

@Tag("device")
class OnRdmaTest extends OnEveryDevice {
  OnRdmaTest() {
    super("rdma");
  }
}
