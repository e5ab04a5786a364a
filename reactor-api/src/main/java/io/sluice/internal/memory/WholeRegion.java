package io.sluice.internal.memory;

import io.sluice.ErrorCode;
import io.sluice.Region;
import io.sluice.SluiceException;
import io.sluice.internal.Closing;
import io.sluice.internal.Failures;
import io.sluice.transport.Limits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A region as it was allocated or lent. It counts its registrations, and is freed after the last.
 */
public final class WholeRegion implements Region {
  private static final int PAGE_BYTES = 4096;
  private static final Thread SOME_OTHER_THREAD = new Thread(() -> {});

  final Uses uses = new Uses();
  private final MemorySegment memory;
  private final @Nullable Arena arena;
  private final Limits limits;
  private final Closing closing = new Closing();
  private final Set<Lease> leases = new LinkedHashSet<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  // Being open counts as one.
  private final AtomicInteger holds = new AtomicInteger(1);
  private boolean releasing;

  private WholeRegion(MemorySegment memory, @Nullable Arena arena, Limits limits) {
    this.memory = memory;
    this.arena = arena;
    this.limits = limits;
  }

  public static WholeRegion allocate(long bytes, Supplier<Arena> arenas, Limits limits) {
    if (bytes <= 0) {
      throw Failures.of(
          ErrorCode.INVALID_USE, "A region needs at least 1 byte, not " + bytes + ".");
    }
    Arena arena = arenas.get();
    try {
      return new WholeRegion(arena.allocate(bytes, PAGE_BYTES), arena, limits);
    } catch (OutOfMemoryError e) {
      throw Failures.from(e);
    }
  }

  public static WholeRegion lend(MemorySegment memory, Limits limits) {
    if (!memory.isNative()
        || memory.byteSize() == 0
        || !memory.scope().isAlive()
        || !memory.isAccessibleBy(SOME_OTHER_THREAD)) {
      throw Failures.of(
          ErrorCode.INVALID_USE,
          "A region needs live, native, non-empty memory that every thread may access. "
              + "Allocate or map it with Arena.ofShared(), or use Node.allocate.");
    }
    return new WholeRegion(memory, null, limits);
  }

  static WholeRegion of(Region region) {
    return switch (region) {
      case WholeRegion whole -> whole;
      case Slice slice -> slice.whole();
      default ->
          throw Failures.of(
              ErrorCode.INVALID_USE,
              "Only regions from Node.allocate and Node.register can be used.");
    };
  }

  boolean isOpen() {
    return !closed.get();
  }

  /** Puts a close off until {@link #drop}, for work that is asked for but not yet registered. */
  void hold() {
    if (closed.get()
        || !memory.scope().isAlive()
        || holds.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw Failures.of(ErrorCode.CLOSED, "The region is closed. Keep it open while it is in use.");
    }
  }

  void drop() {
    if (holds.decrementAndGet() > 0) {
      return;
    }
    List<Lease> remaining;
    synchronized (this) {
      releasing = true;
      remaining = List.copyOf(leases);
    }
    if (remaining.isEmpty()) {
      free();
    }
    remaining.forEach(Lease::release);
  }

  /** Keeps the memory until {@link #remove}. The caller has a {@link #hold}. */
  synchronized void add(Lease lease) {
    leases.add(lease);
  }

  void remove(Lease lease) {
    synchronized (this) {
      if (!leases.remove(lease) || !releasing || !leases.isEmpty()) {
        return;
      }
    }
    free();
  }

  private void beginClose() {
    if (!closed.getAndSet(true)) {
      drop();
    }
  }

  private void free() {
    try {
      if (arena != null) {
        arena.close();
      }
      closing.complete();
    } catch (IllegalStateException inUse) {
      closing.fail(
          new SluiceException(
              ErrorCode.INVALID_USE,
              "The region could not be freed, because a channel or a native call is using it. End that first.",
              inUse,
              0,
              false));
    }
  }

  @Override
  public MemorySegment segment() {
    return memory;
  }

  @Override
  public long size() {
    return memory.byteSize();
  }

  @Override
  public Region slice(long offset, long bytes) {
    return Slice.of(this, memory, offset, bytes);
  }

  /**
   * Transfers already asked for always finish first, so the grace period adds nothing. Fails if the
   * memory could not be freed.
   */
  @Override
  public Mono<Void> shutdown(Duration grace) {
    return Mono.fromRunnable(this::beginClose).then(onClose());
  }

  @Override
  public Mono<Void> onClose() {
    return closing.onClose();
  }

  @Override
  public void close() {
    Closing.await(shutdown(Duration.ZERO), limits);
  }
}
