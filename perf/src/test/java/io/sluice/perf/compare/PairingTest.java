package io.sluice.perf.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.perf.compare.Pairing.Pair;
import java.util.List;
import org.junit.jupiter.api.Test;

class PairingTest {
  private static final double NEAR = 130;
  private static final double FAR = 620;

  @Test
  void pairsTheSameRoundWhenTheProbesAgree() {
    var pairs =
        Pairing.pair(
            List.of(at(0, 10, NEAR), at(1, 30, NEAR)), List.of(at(0, 5, 140), at(1, 10, 120)));
    assertThat(pairs).extracting(Pair::ratio).containsExactly(2.0, 3.0);
  }

  @Test
  void neverPairsNearWithFar() {
    var pairs =
        Pairing.pair(
            List.of(at(0, 200, NEAR), at(1, 1000, FAR)),
            List.of(at(0, 500, FAR), at(1, 100, NEAR)));
    assertThat(pairs).extracting(Pair::ratio).containsExactly(2.0, 2.0);
    assertThat(Pairing.pair(List.of(at(0, 1, NEAR)), List.of(at(0, 1, FAR)))).isEmpty();
  }

  @Test
  void dropsASampleDuringWhichTheCoresMoved() {
    var moved = List.of(new Sample(0, 1, NEAR, FAR));
    var between = List.of(at(0, 1, (NEAR + FAR) / 2));
    assertThat(Pairing.pair(moved, between)).isEmpty();
    assertThat(Pairing.pair(between, moved)).isEmpty();
  }

  @Test
  void usesEachSampleOnceAndPrefersTheClosestRound() {
    var many = List.of(at(0, 1, NEAR), at(4, 2, NEAR), at(9, 3, NEAR));
    var one = List.of(at(5, 1, NEAR));
    assertThat(Pairing.pair(many, one)).extracting(Pair::ratio).containsExactly(2.0);
    assertThat(Pairing.pair(one, many)).extracting(Pair::ratio).containsExactly(0.5);
  }

  @Test
  void reportsTheMedianOfRatiosOverallAndAtEachDistance() {
    var pairs =
        Pairing.pair(
            List.of(at(0, 900, FAR), at(1, 100, NEAR), at(2, 300, NEAR)),
            List.of(at(0, 600, FAR), at(1, 100, NEAR), at(2, 75, NEAR)));
    var match = new Workload.Match(ContenderId.SLUICE_SHM, ContenderId.AERON_IPC, 1.75);

    Comparison.Ratio time = Comparison.Ratio.of(match, Metric.P50_NS, pairs);

    // The ratio of the medians would be 3.
    assertThat(time.ratio().median()).isEqualTo(1.5);
    assertThat(time.byProbe())
        .containsExactly(
            new Comparison.Distance(NEAR, 2, 2.5, 200, 87.5),
            new Comparison.Distance(FAR, 1, 1.5, 900, 600));
    assertThat(time.met()).isTrue();
    assertThat(Comparison.Ratio.of(match, Metric.MSG_PER_S, pairs).met()).isFalse();
    assertThat(Comparison.Ratio.of(match, Metric.P50_NS, List.of()).met()).isNull();
  }

  @Test
  void quartilesAreInterpolated() {
    assertThat(Spread.of(List.of(4, 1, 3, 2), x -> x)).isEqualTo(new Spread(2.5, 1.75, 3.25, 1, 4));
    assertThat(Spread.of(List.of(7), x -> x)).isEqualTo(new Spread(7, 7, 7, 7, 7));
  }

  private static Sample at(int round, double value, double probe) {
    return new Sample(round, value, probe, probe);
  }
}
