package io.sluice.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * A C function on the data path. Calling it allocates nothing.
 *
 * @param code the function
 * @param critical whether it never enters the kernel, and so can be a {@linkplain
 *     Linker.Option#critical critical} downcall, which skips the JVM's thread transition
 */
record FastCall(MemorySegment code, boolean critical) {
  private static final FunctionDescriptor SHAPE =
      FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
  private static final MethodHandle CRITICAL =
      Linker.nativeLinker().downcallHandle(SHAPE, Linker.Option.critical(false));
  private static final MethodHandle ORDINARY = Linker.nativeLinker().downcallHandle(SHAPE);
  // Posting and polling take three arguments, and padding them to five would spill to the stack.
  private static final MethodHandle CRITICAL_OF_THREE =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.critical(false));

  static {
    // Code that the JIT compiles before a handle's first call allocates whenever it calls it.
    MemorySegment harmless = Linker.nativeLinker().defaultLookup().findOrThrow("abs");
    new FastCall(harmless, true).call(0);
    new FastCall(harmless, true).call(0, 0, 0);
    new FastCall(harmless, false).call(0);
  }

  int call(long a) {
    return call(a, 0, 0, 0, 0);
  }

  int call(long a, long b, long c) {
    try {
      return critical ? (int) CRITICAL_OF_THREE.invokeExact(code, a, b, c) : call(a, b, c, 0, 0);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  int call(long a, long b, long c, long d, long e) {
    try {
      return critical
          ? (int) CRITICAL.invokeExact(code, a, b, c, d, e)
          : (int) ORDINARY.invokeExact(code, a, b, c, d, e);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
