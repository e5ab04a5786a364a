package io.sluice.processes;

import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("device")
@Tag("soak")
class RdmaLeaksTest extends LeakCases {
  RdmaLeaksTest() {
    super(List.of("rdma"), 20);
  }

  @Override
  String heldByTheKernel() {
    return Shell.run("rdma", "resource", "show");
  }
}
