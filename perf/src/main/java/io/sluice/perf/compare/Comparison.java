package io.sluice.perf.compare;

import io.sluice.perf.compare.Pairing.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The result of a comparison. The names of these records' components are the JSON's keys. */
record Comparison(
    int rounds,
    long roundNs,
    long warmupNs,
    String idle,
    int processors,
    String java,
    List<Table> workloads) {
  /** One workload. */
  record Table(
      String name,
      String title,
      int size,
      String metric,
      List<Standing> contenders,
      List<Ratio> ratios) {
    static Table of(Workload workload, List<Standing> standings) {
      Map<String, Standing> byName =
          standings.stream().collect(Collectors.toMap(Standing::name, standing -> standing));
      List<Ratio> ratios = new ArrayList<>();
      for (Workload.Match match : workload.matches) {
        Standing subject = byName.get(match.subject().toString());
        Standing peer = byName.get(match.peer().toString());
        if (subject != null && subject.value() != null && peer != null && peer.value() != null) {
          ratios.add(
              Ratio.of(match, workload.metric, Pairing.pair(subject.samples(), peer.samples())));
        }
      }
      return new Table(
          workload.toString(),
          workload.title,
          workload.size,
          workload.metric.name().toLowerCase(Locale.ROOT),
          standings,
          ratios);
    }
  }

  /** One contender's own figures, over all of its rounds. */
  record Standing(
      String name,
      @Nullable Spread value,
      long warmupNs,
      boolean warmupLimitHit,
      long operationsChecked,
      @Nullable Double allocatedBytesPerOperation,
      @Nullable MemoryUse memory,
      @Nullable String skipped,
      @Nullable String failure,
      List<Sample> samples) {}

  /** The subject's figure over the peer's; null if no two of their rounds were alike. */
  record Ratio(
      String subject,
      String peer,
      int pairs,
      @Nullable Spread ratio,
      @Nullable Double target,
      @Nullable Boolean met,
      List<Distance> byProbe) {
    static Ratio of(Workload.Match match, Metric metric, List<Pair> pairs) {
      Spread ratio = pairs.isEmpty() ? null : Spread.of(pairs, Pair::ratio);
      Double target = match.target();
      Boolean met = (ratio == null || target == null) ? null : metric.meets(ratio.median(), target);
      return new Ratio(
          match.subject().toString(),
          match.peer().toString(),
          pairs.size(),
          ratio,
          target,
          met,
          Pairing.byDistance(pairs).stream().map(Distance::of).toList());
    }
  }

  /** The medians of the pairs that were taken at one distance between the cores. */
  record Distance(double probeNs, int pairs, double ratio, double subject, double peer) {
    static Distance of(List<Pair> pairs) {
      return new Distance(
          Spread.of(pairs, Pair::probeNs).median(),
          pairs.size(),
          Spread.of(pairs, Pair::ratio).median(),
          Spread.of(pairs, pair -> pair.subject().value()).median(),
          Spread.of(pairs, pair -> pair.peer().value()).median());
    }
  }
}
