package io.sluice.internal.memory;

import io.sluice.Region;
import java.util.function.BiFunction;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * Runs one transfer per piece of a region, with no more in flight than are requested. Poller only.
 */
final class Pieces {
  private final Region region;
  private final int pieceBytes;
  private final int maxInFlight;
  private final BiFunction<Long, Region, Mono<Void>> transfer;
  private final FluxSink<Region> results;
  private final Disposable.Composite running = Disposables.composite();
  private long demand;
  private long started;
  private int inFlight;
  private boolean failed;

  Pieces(
      Region region,
      int pieceBytes,
      int maxInFlight,
      BiFunction<Long, Region, Mono<Void>> transfer,
      FluxSink<Region> results) {
    this.region = region;
    this.pieceBytes = pieceBytes;
    this.maxInFlight = maxInFlight;
    this.transfer = transfer;
    this.results = results;
  }

  void request(long count) {
    demand = Operators.addCap(demand, count);
    advance();
  }

  void advance() {
    while (demand > 0
        && inFlight < maxInFlight
        && started < region.size()
        && !failed
        && !results.isCancelled()) {
      long offset = started;
      Region piece = region.slice(offset, Math.min(pieceBytes, region.size() - offset));
      started += piece.size();
      demand--;
      inFlight++;
      start(offset, piece);
    }
    if (started == region.size() && inFlight == 0 && !failed) {
      results.complete();
    }
  }

  private void start(long offset, Region piece) {
    Disposable.Swap place = Disposables.swap();
    running.add(place);
    place.update(
        transfer.apply(offset, piece).subscribe(null, this::onFailed, () -> onDone(piece, place)));
  }

  /** Posts no more of the pieces that are under way. Any thread. */
  void cancel() {
    running.dispose();
  }

  private void onDone(Region piece, Disposable place) {
    running.remove(place);
    inFlight--;
    if (!failed) {
      results.next(piece);
      advance();
    }
  }

  private void onFailed(Throwable failure) {
    if (!failed && !results.isCancelled()) {
      failed = true;
      results.error(failure);
    }
  }
}
