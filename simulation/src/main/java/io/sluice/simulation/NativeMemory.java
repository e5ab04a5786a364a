package io.sluice.simulation;

import io.sluice.fabrics.SimulatedNetwork;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The slots and regions of one node. It fails the run if any is freed while a NIC can reach it, and
 * frees what a crash leaves behind.
 */
final class NativeMemory {
  private final Agenda agenda;
  private final SimulatedNetwork network;
  private final Set<WatchedArena> open = new LinkedHashSet<>();

  NativeMemory(Agenda agenda, SimulatedNetwork network) {
    this.agenda = agenda;
    this.network = network;
  }

  Arena newArena() {
    WatchedArena arena = new WatchedArena();
    open.add(arena);
    return arena;
  }

  long bytes() {
    return open.stream()
        .flatMap(arena -> arena.segments.stream())
        .mapToLong(MemorySegment::byteSize)
        .sum();
  }

  void freeAll() {
    List.copyOf(open).forEach(Arena::close);
  }

  private final class WatchedArena implements Arena {
    // Confined, because closing a shared arena stops every thread of the JVM.
    @SuppressWarnings("MustBeClosedChecker") // Closed in close.
    private final Arena arena = Arena.ofConfined();

    private final List<MemorySegment> segments = new ArrayList<>();

    @Override
    public MemorySegment allocate(long bytes, long alignment) {
      segments.add(arena.allocate(bytes, alignment));
      return segments.getLast();
    }

    @Override
    public MemorySegment.Scope scope() {
      return arena.scope();
    }

    @Override
    public void close() {
      if (segments.stream().anyMatch(network::canReach)) {
        agenda.fail(
            new AssertionError(
                "Sluice freed memory that a NIC can still reach. Please report it, with the seed."));
      }
      arena.close();
      open.remove(this);
    }
  }
}
