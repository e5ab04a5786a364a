package io.sluice.internal.memory;

import io.sluice.ErrorCode;
import io.sluice.internal.Failures;
import io.sluice.internal.Outcome;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The transfers and exposures through which a device can reach parts of one region. Any thread. */
final class Uses {
  private final Map<Long, Use> current = new ConcurrentSkipListMap<>();
  private final AtomicLong numbers = new AtomicLong();

  /** One transfer or exposure. */
  final class Use {
    private final Long number = numbers.incrementAndGet();
    private final MemorySegment bytes;
    private final boolean exposure;
    private volatile @Nullable Outcome awaited;
    private volatile boolean ended;

    private Use(MemorySegment bytes, boolean exposure) {
      this.bytes = bytes;
      this.exposure = exposure;
      current.put(number, this);
    }

    void end() {
      ended = true;
      current.remove(number);
      Outcome waiters = awaited;
      if (waiters != null) {
        waiters.complete();
      }
    }

    private synchronized Mono<Void> onEnd() {
      Outcome waiters = awaited == null ? new Outcome() : awaited;
      awaited = waiters;
      return ended ? Mono.empty() : waiters.asMono();
    }
  }

  Use beginTransfer(MemorySegment bytes) {
    return new Use(bytes, false);
  }

  Use beginExposure(MemorySegment bytes) {
    return new Use(bytes, true);
  }

  /** Completes once the transfers that touch {@code part} now have ended. */
  Mono<Void> awaitIdle(MemorySegment part) {
    List<Use> touching =
        current.values().stream()
            .filter(use -> use.bytes.asOverlappingSlice(part).isPresent())
            .toList();
    if (touching.stream().anyMatch(use -> use.exposure)) {
      return Mono.error(
          Failures.of(
              ErrorCode.INVALID_USE,
              "A peer can still reach this slice. Revoke its exposure first, or shut down the whole region."));
    }
    return Mono.when(touching.stream().map(Use::onEnd).toList());
  }
}
