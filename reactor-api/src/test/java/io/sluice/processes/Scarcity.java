package io.sluice.processes;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** Makes this process run short of something, and gives it back. Only soft limits move. */
final class Scarcity {
  private static final int RLIMIT_NPROC = 6;
  private static final int RLIMIT_NOFILE = 7;
  private static final int RLIMIT_MEMLOCK = 8;
  private static final int RLIMIT_AS = 9;

  private final Map<Integer, Long> originals = new HashMap<>();
  private final ArrayDeque<FileInputStream> hoard = new ArrayDeque<>();

  /** Leaves the process {@code amount} more of {@code what}. */
  void leave(String what, int amount) throws Throwable {
    switch (what) {
      case "descriptors" -> hoardAllBut(amount);
      case "threads" -> lower(RLIMIT_NPROC, amount);
      case "locked-kib" -> lower(RLIMIT_MEMLOCK, 1024L * amount);
      case "address-kib" -> lower(RLIMIT_AS, 1024 * (Memory.statusKib("VmSize") + amount));
      default -> throw new IllegalArgumentException(what);
    }
  }

  private void hoardAllBut(int amount) throws Throwable {
    lower(RLIMIT_NOFILE, 256);
    try {
      while (true) {
        hoard.add(new FileInputStream("/dev/null"));
      }
    } catch (FileNotFoundException exhausted) {
      for (int i = 0; i < amount; i++) {
        hoard.remove().close();
      }
    }
  }

  void end() throws Throwable {
    for (var original : originals.entrySet()) {
      swap(original.getKey(), original.getValue());
    }
    while (!hoard.isEmpty()) {
      hoard.remove().close();
    }
  }

  private void lower(int resource, long limit) throws Throwable {
    originals.putIfAbsent(resource, swap(resource, limit));
  }

  private static long swap(int resource, long soft) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limits = arena.allocate(JAVA_LONG, 2);
      call("getrlimit", resource, limits);
      long old = limits.get(JAVA_LONG, 0);
      limits.set(JAVA_LONG, 0, soft);
      call("setrlimit", resource, limits);
      return old;
    }
  }

  private static void call(String function, int resource, MemorySegment limits) throws Throwable {
    Linker linker = Linker.nativeLinker();
    var handle =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow(function),
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));
    if ((int) handle.invokeExact(resource, limits) != 0) {
      throw new IllegalStateException(function + " refused resource " + resource);
    }
  }
}
