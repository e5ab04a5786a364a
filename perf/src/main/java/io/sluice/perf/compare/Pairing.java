package io.sluice.perf.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Pairs two contenders' samples like with like. A host may move two cores between near and far at
 * any moment, which changes shared-memory figures by more than any contender differs from another.
 */
final class Pairing {
  /** Above the probe's noise, and well below the step between near and far cores. */
  private static final double TOLERANCE = 1.5;

  private Pairing() {}

  /** Two samples that were taken at the same distance. */
  record Pair(Sample subject, Sample peer) {
    double ratio() {
      return subject.value() / peer.value();
    }

    double probeNs() {
      return (subject.probeNs() + peer.probeNs()) / 2;
    }

    private int roundsApart() {
      return Math.abs(subject.round() - peer.round());
    }
  }

  static boolean alike(double probeNs, double otherProbeNs) {
    return Math.max(probeNs, otherProbeNs) <= TOLERANCE * Math.min(probeNs, otherProbeNs);
  }

  /** Pairs steady samples whose probes are alike, the closest in time first, each at most once. */
  static List<Pair> pair(List<Sample> subjects, List<Sample> peers) {
    List<Pair> candidates = new ArrayList<>();
    for (Sample subject : subjects) {
      for (Sample peer : peers) {
        if (subject.isSteady() && peer.isSteady() && alike(subject.probeNs(), peer.probeNs())) {
          candidates.add(new Pair(subject, peer));
        }
      }
    }
    candidates.sort(Comparator.comparingInt(Pair::roundsApart));
    Set<Integer> subjectRounds = new HashSet<>();
    Set<Integer> peerRounds = new HashSet<>();
    List<Pair> pairs = new ArrayList<>();
    for (Pair pair : candidates) {
      if (!subjectRounds.contains(pair.subject().round()) && peerRounds.add(pair.peer().round())) {
        subjectRounds.add(pair.subject().round());
        pairs.add(pair);
      }
    }
    return pairs;
  }

  /** Groups pairs by the distance of the cores, nearest first. */
  static List<List<Pair>> byDistance(List<Pair> pairs) {
    List<List<Pair>> groups = new ArrayList<>();
    for (Pair pair : pairs.stream().sorted(Comparator.comparingDouble(Pair::probeNs)).toList()) {
      if (groups.isEmpty() || !alike(groups.getLast().getFirst().probeNs(), pair.probeNs())) {
        groups.add(new ArrayList<>());
      }
      groups.getLast().add(pair);
    }
    return groups;
  }
}
