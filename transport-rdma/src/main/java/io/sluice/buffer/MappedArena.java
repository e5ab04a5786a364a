package io.sluice.buffer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An arena whose memory goes back to the system when it closes. The JDK's arenas use malloc, which
 * keeps freed blocks resident. Its segments are checked just as theirs are.
 *
 * <p>Mapping takes Linux and native access. Without either, this is the JDK's arena.
 */
@SuppressWarnings({"restricted", "MustBeClosedChecker"}) // The lifetime is closed in close.
public final class MappedArena implements Arena {
  /** Smaller blocks come from malloc, since a process may have only so many mappings. */
  private static final long MIN_MAPPED_BYTES = 32 << 10;

  private static final long PAGE_BYTES = 4096;
  private static final int PROT_READ_WRITE = 0x3;

  private static final int MAP_PRIVATE_ANONYMOUS = 0x2 | 0x20;

  /** So that no page's first fault falls on a message. */
  private static final int MAP_POPULATE = 0x8000;

  private static final long HUGE_PAGE_BYTES = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;
  private static final long MAP_FAILED = -1;

  /** The 64-bit processors on which Linux gives those flags these values. */
  private static final Set<String> PROCESSORS =
      Set.of("amd64", "aarch64", "ppc64le", "riscv64", "s390x");

  private static final @Nullable Kernel KERNEL = Kernel.link();

  private final Arena lifetime;

  private final boolean prefersHugePages;

  private MappedArena(Arena lifetime, boolean prefersHugePages) {
    this.lifetime = lifetime;
    this.prefersHugePages = prefersHugePages;
  }

  /** Links the system calls now. That is slow and opens a file, so no connection should wait. */
  public static void load() {}

  /** As {@link Arena#ofShared}. Large blocks ask for huge pages, which a card looks up faster. */
  public static Arena ofShared() {
    return new MappedArena(Arena.ofShared(), true);
  }

  /** As {@link Arena#ofConfined}. */
  public static Arena ofConfined() {
    return new MappedArena(Arena.ofConfined(), false);
  }

  @Override
  public MemorySegment allocate(long bytes, long alignment) {
    Kernel kernel = KERNEL;
    if (kernel == null || bytes < MIN_MAPPED_BYTES || alignment > PAGE_BYTES) {
      return lifetime.allocate(bytes, alignment);
    }
    boolean huge = prefersHugePages && bytes >= HUGE_PAGE_BYTES;
    long address = kernel.map(bytes, MAP_PRIVATE_ANONYMOUS | (huge ? 0 : MAP_POPULATE));
    if (address == MAP_FAILED) {
      throw new OutOfMemoryError("Unable to map " + bytes + " bytes");
    }
    if (huge) {
      // The advice counts only for pages that are touched after it.
      kernel.advise(address, bytes, MADV_HUGEPAGE);
      MemorySegment pages = MemorySegment.ofAddress(address).reinterpret(bytes);
      for (long at = 0; at < bytes; at += PAGE_BYTES) {
        pages.set(JAVA_BYTE, at, (byte) 0);
      }
    }
    try {
      return MemorySegment.ofAddress(address)
          .reinterpret(bytes, lifetime, _ -> kernel.unmap(address, bytes));
    } catch (RuntimeException closedOrForeign) {
      kernel.unmap(address, bytes);
      throw closedOrForeign;
    }
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  @Override
  public void close() {
    lifetime.close();
  }

  private record Kernel(MethodHandle mmap, MethodHandle munmap, MethodHandle madvise) {
    static @Nullable Kernel link() {
      if (!"Linux".equals(System.getProperty("os.name"))
          || !PROCESSORS.contains(System.getProperty("os.arch"))
          || !MappedArena.class.getModule().isNativeAccessEnabled()) {
        return null;
      }
      Linker linker = Linker.nativeLinker();
      MemorySegment mmap = linker.defaultLookup().find("mmap").orElse(null);
      MemorySegment munmap = linker.defaultLookup().find("munmap").orElse(null);
      MemorySegment madvise = linker.defaultLookup().find("madvise").orElse(null);
      if (mmap == null || munmap == null || madvise == null) {
        return null;
      }
      return new Kernel(
          linker.downcallHandle(
              mmap,
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG)),
          linker.downcallHandle(munmap, FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG)),
          linker.downcallHandle(
              madvise, FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_INT)));
    }

    long map(long bytes, int flags) {
      try {
        return (long) mmap.invokeExact(0L, bytes, PROT_READ_WRITE, flags, -1, 0L);
      } catch (Throwable thrown) {
        throw unchecked(thrown);
      }
    }

    void advise(long address, long bytes, int advice) {
      try {
        madvise.invokeExact(address, bytes, advice);
      } catch (Throwable thrown) {
        throw unchecked(thrown);
      }
    }

    void unmap(long address, long bytes) {
      try {
        munmap.invokeExact(address, bytes);
      } catch (Throwable thrown) {
        throw unchecked(thrown);
      }
    }

    private static Error unchecked(Throwable thrown) {
      return thrown instanceof Error error ? error : new AssertionError(thrown);
    }
  }
}
