package io.sluice.internal.memory;

import io.sluice.ErrorCode;
import io.sluice.Region;
import io.sluice.internal.Failures;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** Part of a region. */
record Slice(WholeRegion whole, MemorySegment segment) implements Region {
  static Slice of(WholeRegion whole, MemorySegment within, long offset, long bytes) {
    requireWithin(offset, bytes, within.byteSize(), "region");
    return new Slice(whole, within.asSlice(offset, bytes));
  }

  static void requireWithin(long offset, long bytes, long size, String what) {
    if (offset < 0 || bytes < 0 || bytes > size - offset) {
      throw Failures.of(
          ErrorCode.INVALID_USE,
          "%d bytes at offset %d are out of bounds: the %s has %d."
              .formatted(bytes, offset, what, size));
    }
  }

  @Override
  public long size() {
    return segment.byteSize();
  }

  @Override
  public Region slice(long offset, long bytes) {
    return of(whole, segment, offset, bytes);
  }

  @Override
  public Mono<Void> shutdown(Duration grace) {
    return Mono.defer(() -> whole.uses.awaitIdle(segment));
  }

  @Override
  public Mono<Void> onClose() {
    return whole.onClose();
  }

  @Override
  public void close() {}
}
