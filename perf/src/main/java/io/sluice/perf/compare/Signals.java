package io.sluice.perf.compare;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The Linux signals that {@link Process} cannot send. */
@SuppressWarnings("restricted")
final class Signals {
  private static final int SIGKILL = 9;
  private static final int SIGCONT = 18;
  private static final int SIGSTOP = 19;
  private static final int PR_SET_PDEATHSIG = 1;
  private static final MethodHandle KILL = function("kill");

  private Signals() {}

  static void stop(Process process) {
    send(process, SIGSTOP);
  }

  static void resume(Process process) {
    send(process, SIGCONT);
  }

  /** Has the kernel kill this process, even while stopped, when the thread that started it ends. */
  static void dieWithParent() {
    call(function("prctl", Linker.Option.firstVariadicArg(1)), PR_SET_PDEATHSIG, SIGKILL);
  }

  private static void send(Process process, int signal) {
    // The id of a process that has ended may be another's by now.
    if (process.isAlive()) {
      call(KILL, (int) process.pid(), signal);
    }
  }

  private static MethodHandle function(String name, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name),
        FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG),
        options);
  }

  private static void call(MethodHandle function, int first, long second) {
    try {
      function.invokeExact(first, second);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
