package io.sluice.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Calls C functions that may block, and keeps their errno. Every one takes at most six integers or
 * pointers, which travel in registers that a function with fewer ignores. So one handle serves them
 * all, and start-up links one stub rather than sixty.
 */
final class Downcall {
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  // On Linux, errno is all that the captured state holds.
  private static final ThreadLocal<MemorySegment> STATE =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

  private Downcall() {}

  static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CALL.invokeExact(function, STATE.get(), a, b, c, d, e, f);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Calls a function pointer that a provider filled in. */
  static long call(long pointer, long a, long b) {
    return call(MemorySegment.ofAddress(pointer), a, b, 0, 0, 0, 0);
  }

  /** Why this thread's last call failed. Never 0, since some providers fail and set no errno. */
  static int errno() {
    int errno = STATE.get().get(JAVA_INT, 0);
    return errno == 0 ? Errno.NOT_SET : errno;
  }

  /** The errno of an int result, whether the function returns it, negates it or sets it. */
  static int errnoOf(long result) {
    return (int) result == -1 ? errno() : Math.abs((int) result);
  }
}
