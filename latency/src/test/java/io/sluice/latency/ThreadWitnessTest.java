package io.sluice.latency;

import static io.sluice.latency.VirtualService.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ThreadWitnessTest {
  private long now;
  private long cpu;
  private long waits;
  private final ThreadWitness witness =
      new ThreadWitness(
          new ThreadClocks() {
            @Override
            public long nanoTime() {
              return now;
            }

            @Override
            public long cpuNanos() {
              return cpu;
            }

            @Override
            public long waits() {
              return waits;
            }
          });

  @BeforeEach
  void firstTurn() {
    witness.turn(now);
  }

  private void turnAfter(long millis, long cpuMillis) {
    now += millis * MILLI;
    cpu += cpuMillis * MILLI;
    witness.turn(now);
  }

  @Test
  void onlyTheTimeWithoutTheCoreIsOffCore() {
    turnAfter(10, 4);
    assertThat(witness.end())
        .containsExactlyInAnyOrder(
            new Stall(Cause.BUSY, false, 0, 4 * MILLI),
            new Stall(Cause.OFF_CORE, false, 4 * MILLI, 10 * MILLI));
  }

  @Test
  void aThreadThatWaitedWasBlockedInThatGapAlone() {
    waits++;
    turnAfter(10, 0);
    turnAfter(5, 0);
    assertThat(witness.end())
        .containsExactlyInAnyOrder(
            new Stall(Cause.BUSY, false, 0, 10 * MILLI),
            new Stall(Cause.OFF_CORE, false, 10 * MILLI, 15 * MILLI));
  }

  @Test
  void forgettingKeepsTheGapThatIsUnderWay() {
    turnAfter(10, 0);
    witness.forget();
    turnAfter(5, 5);
    assertThat(witness.end()).containsExactly(new Stall(Cause.BUSY, false, 10 * MILLI, 15 * MILLI));
  }
}
