package io.sluice.rsocket;

import org.junit.jupiter.api.Tag;

@Tag("soak")
class FragmentedTcpTransportTest extends RSocketSuite {
  FragmentedTcpTransportTest() {
    super(3, "tcp://127.0.0.1:0", true);
  }
}
