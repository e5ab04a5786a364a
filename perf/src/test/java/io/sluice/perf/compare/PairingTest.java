package io.sluice.perf.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.perf.compare.Pairing.Pair;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PairingTest {
  private static final double ONE_CORE = 36;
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
            new Comparison.Distance(NEAR, 2, 2.5, 200, 87.5, null, null),
            new Comparison.Distance(FAR, 1, 1.5, 900, 600, null, null));
    assertThat(time.met()).isTrue();
    assertThat(Comparison.Ratio.of(match, Metric.MSG_PER_S, pairs).met()).isFalse();
    assertThat(Comparison.Ratio.of(match, Metric.P50_NS, List.of()).met()).isNull();
  }

  @Test
  void aTargetThatDependsOnTheDistanceIsJudgedAtEach() {
    var pairs =
        Pairing.pair(
            List.of(at(0, 150, FAR), at(1, 150, NEAR), at(2, 150, ONE_CORE)),
            List.of(at(0, 100, FAR), at(1, 100, NEAR), at(2, 100, ONE_CORE)));
    var match =
        new Workload.Match(
            ContenderId.SLUICE_SHM, ContenderId.AERON_IPC, new RatioTarget(1.6, 1.3));

    Comparison.Ratio ratio = Comparison.Ratio.of(match, Metric.P50_NS, pairs);

    assertThat(ratio.met()).isNull();
    assertThat(ratio.byProbe())
        .extracting(Comparison.Distance::target)
        .containsExactly(null, 1.6, 1.3);
    assertThat(ratio.byProbe())
        .extracting(Comparison.Distance::met)
        .containsExactly(null, true, false);
  }

  @Test
  void theIntervalOfAMedianHasTheRanksOfTheSignTest() {
    assertThat(intervalOfOneTo(0)).isNull();
    assertThat(intervalOfOneTo(5)).isNull();
    assertThat(intervalOfOneTo(6)).isEqualTo(new MedianInterval(1, 6));
    assertThat(intervalOfOneTo(15)).isEqualTo(new MedianInterval(4, 12));
    assertThat(intervalOfOneTo(100)).isEqualTo(new MedianInterval(40, 61));
    assertThat(intervalOfOneTo(1000)).isEqualTo(new MedianInterval(469, 532));
  }

  private static MedianInterval intervalOfOneTo(int count) {
    return MedianInterval.of(IntStream.rangeClosed(1, count).boxed().toList(), x -> x);
  }

  @Test
  void sluicesOwnEchoIsAPeerThatBringsItsSubject() {
    Set<ContenderId> named = Set.of(ContenderId.SLUICE_ECHO);
    assertThat(Workload.CALL.entries(named))
        .containsExactly(ContenderId.SLUICE_SHM, ContenderId.SLUICE_ECHO);
    assertThat(Workload.NETTY_ECHO.entries(named))
        .containsExactly(ContenderId.SLUICE_ECHO, ContenderId.NETTY_ON_SLUICE);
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
