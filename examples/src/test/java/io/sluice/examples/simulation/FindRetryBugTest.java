package io.sluice.examples.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.simulation.SimulatedTest;
import io.sluice.simulation.Simulation;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class FindRetryBugTest {
  @Test
  void findsASeedThatChargesTwice() {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      FindRetryBug.main(new String[0]);
    } finally {
      System.setOut(console);
    }
    assertThat(printed.toString(UTF_8)).contains("partition bank shop", "charged 40, not 30.");
  }

  @SimulatedTest(seeds = 100)
  void theFixedBankChargesOnce(Simulation simulation) {
    assertThat(FindRetryBug.payThroughAPartition(simulation, new Bank().idempotent()))
        .isEqualTo(FindRetryBug.OWED);
  }
}
