package io.sluice.perf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.perf.cli.Warmup.EndReason;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WarmupTest {
  private long now;
  private long compiled;
  private int steps;

  @Test
  void oneQuietSecondIsNotYetARest() {
    assertThat(warmUp(Duration.ofSeconds(30), 900, 0, 700, 20, 0, 900))
        .isEqualTo(new Warmup(Duration.ofSeconds(5), EndReason.COMPILERS_RESTED));
  }

  @Test
  void busyCompilersRunIntoTheLimit() {
    Warmup warmup = warmUp(Duration.ofMillis(2500), 900, 900, 900);
    assertThat(warmup).isEqualTo(new Warmup(Duration.ofMillis(2500), EndReason.LIMIT_HIT));
    assertThat(warmup.toString()).contains("2.50 s", "hit the limit");
  }

  @Test
  void aStepThatTheLimitCutShortProvesNoRest() {
    assertThat(warmUp(Duration.ofMillis(1010), 0, 0).hitLimit()).isTrue();
  }

  @Test
  void aLoadThatEndsEndsItsWarmup() {
    assertThat(warmUp(Duration.ofSeconds(30), 900).ending()).isEqualTo(EndReason.LOAD_ENDED);
  }

  /** The compilers work so many milliseconds in each step, and the load ends after the last. */
  private Warmup warmUp(Duration limit, int... millis) {
    return Warmup.untilCompilersRest(
        limit,
        () -> compiled,
        time -> {
          if (steps == millis.length) {
            return false;
          }
          now += time.toNanos();
          compiled += millis[steps++];
          return true;
        },
        () -> now);
  }
}
