package io.sluice.latency;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Puts each slow request down to the stalls that can explain most of its delay. */
final class Attribution {
  private record Kind(Cause cause, boolean atServer) {}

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

  /** Groups requests by cause, with the commonest first. */
  List<Blame> blame(List<SlowRequests.Times> requests, long medianNanos) {
    Map<Kind, Blame> blames = new LinkedHashMap<>();
    for (SlowRequests.Times request : requests) {
      Blame blame = blame(request, medianNanos);
      blames.merge(new Kind(blame.cause(), blame.atServer()), blame, Blame::plus);
    }
    return blames.values().stream()
        .sorted(Comparator.comparingLong(Blame::requests).reversed())
        .toList();
  }

  /** The deepest cause that can explain at least half of the request's time beyond the median. */
  private Blame blame(SlowRequests.Times request, long medianNanos) {
    long enough = Math.max(1, (request.latency() - medianNanos) / 2);
    for (Map.Entry<Kind, Timeline> entry : timelines.entrySet()) {
      Kind kind = entry.getKey();
      long explained = explainedNanos(kind, entry.getValue(), request);
      if (explained >= enough) {
        return new Blame(kind.cause(), kind.atServer(), 1, request.latency(), explained);
      }
    }
    return new Blame(Cause.UNKNOWN, false, 1, request.latency(), 0);
  }

  /** While the callee has a request, nothing that only holds up the generator can delay it. */
  private static long explainedNanos(Kind kind, Timeline stalls, SlowRequests.Times request) {
    long unsent = stalls.overlap(request.due(), request.sent());
    long inFlight = stalls.overlap(request.sent(), request.done());
    long unseen = stalls.overlap(request.unseenFrom(), request.done());
    return switch (kind.cause()) {
      case IN_FLIGHT_LIMIT -> unsent;
      case OFF_CORE, BUSY -> unsent + (kind.atServer() ? inFlight : unseen);
      case GC_PAUSE, SAFEPOINT, NO_PEER_CREDIT, NO_CQ_CREDIT, NO_DEMAND, UNKNOWN ->
          unsent + inFlight;
    };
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
