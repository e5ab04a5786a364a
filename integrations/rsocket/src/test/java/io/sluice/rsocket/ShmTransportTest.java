package io.sluice.rsocket;

import java.util.UUID;

class ShmTransportTest extends RSocketSuite {
  /** With a poller for each end, the suite's round trips take minutes on a busy machine. */
  ShmTransportTest() {
    super(1, "shm://rsocket-" + UUID.randomUUID(), false);
  }
}
