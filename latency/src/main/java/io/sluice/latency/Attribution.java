package io.sluice.latency;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Says what each slow request coincided with. */
final class Attribution {
  private record Kind(Cause cause, boolean atServer) {}

  private static final Kind UNKNOWN = new Kind(Cause.UNKNOWN, false);

  private final Map<Kind, Timeline> timelines =
      new TreeMap<>(Comparator.comparing(Kind::cause).thenComparing(Kind::atServer));

  Attribution(List<Stall> stalls) {
    for (Stall stall :
        stalls.stream().sorted(Comparator.comparingLong(Stall::startNanos)).toList()) {
      timelines
          .computeIfAbsent(new Kind(stall.cause(), stall.atServer()), _ -> new Timeline())
          .append(stall.startNanos(), stall.endNanos());
    }
  }

  /**
   * Groups requests, each given as the span from due to answered, with the commonest cause first.
   */
  List<Blame> blame(List<Stall> requests, long medianNanos) {
    Map<Kind, Blame> blames = new LinkedHashMap<>();
    for (Stall request : requests) {
      Kind kind = explain(request.startNanos(), request.endNanos(), medianNanos);
      blames.merge(
          kind,
          new Blame(kind.cause(), kind.atServer(), 1, request.endNanos() - request.startNanos()),
          (a, b) ->
              new Blame(
                  a.cause(),
                  a.atServer(),
                  a.requests() + 1,
                  Math.max(a.worstNanos(), b.worstNanos())));
    }
    return blames.values().stream()
        .sorted(Comparator.comparingLong(Blame::requests).reversed())
        .toList();
  }

  /**
   * The deepest cause that overlaps the request at least half as much as any other does, and for at
   * least a tenth of its time beyond the median.
   */
  private Kind explain(long start, long end, long medianNanos) {
    long most = 0;
    for (Timeline timeline : timelines.values()) {
      most = Math.max(most, timeline.overlap(start, end));
    }
    long enough = Math.max(1, Math.max(most / 2, (end - start - medianNanos) / 10));
    for (Map.Entry<Kind, Timeline> entry : timelines.entrySet()) {
      if (entry.getValue().overlap(start, end) >= enough) {
        return entry.getKey();
      }
    }
    return UNKNOWN;
  }

  /** The union of spans, with a running total so that an overlap takes two look-ups. */
  private static final class Timeline {
    private record TimeSpan(long start, long end, long coveredBefore) {}

    private final TreeMap<Long, TimeSpan> spans = new TreeMap<>();
    private long reached = Long.MIN_VALUE;
    private long covered;

    void append(long start, long end) {
      long from = Math.max(start, reached);
      if (end > from) {
        spans.put(from, new TimeSpan(from, end, covered));
        covered += end - from;
        reached = end;
      }
    }

    long overlap(long start, long end) {
      return coveredUntil(end) - coveredUntil(start);
    }

    private long coveredUntil(long time) {
      Map.Entry<Long, TimeSpan> entry = spans.floorEntry(time);
      if (entry == null) {
        return 0;
      }
      TimeSpan span = entry.getValue();
      return span.coveredBefore() + Math.min(time, span.end()) - span.start();
    }
  }
}
