package io.sluice.processes;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The device of {@code src/test/c/slow_card.c}, which a JVM loads in place of rdma-core. */
final class SlowCard {
  static final String ADDRESS = "rdma://192.0.2.1:7";
  private static final String VERBS = "libibverbs.so.1";

  private SlowCard() {}

  /** Builds it in {@code folder}, runs {@code program} on it, and returns what that printed. */
  static String run(Path folder, int slowMillis, Class<?> program, String argument)
      throws IOException {
    Path library = folder.resolve(VERBS);
    Shell.run(
        "gcc",
        "-O2",
        "-Wall",
        "-Werror",
        "-shared",
        "-fPIC",
        "-DSLOW_MILLIS=" + slowMillis,
        "-o",
        library.toString(),
        "src/test/c/slow_card.c");
    for (String other : List.of("librdmacm.so.1", "libefa.so.1")) {
      Files.createSymbolicLink(folder.resolve(other), library);
    }
    return Shell.run(
        "env",
        "LD_LIBRARY_PATH=" + folder,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        System.getProperty("java.class.path"),
        program.getName(),
        argument);
  }

  private static MemorySegment symbol(String name) {
    return SymbolLookup.libraryLookup(VERBS, Arena.global()).findOrThrow("slow_card_" + name);
  }

  /** One of its counts, in a JVM that runs on it. */
  static int count(String name) {
    return symbol(name).reinterpret(4).get(ValueLayout.JAVA_INT, 0);
  }

  /** Changes how long its slow verbs take, in such a JVM. */
  static void setMillis(int millis) {
    symbol("millis").reinterpret(4).set(ValueLayout.JAVA_INT, 0, millis);
  }

  /** Raises a fatal error of the device, in such a JVM. */
  static void fail() throws Throwable {
    Linker.nativeLinker().downcallHandle(symbol("fail"), FunctionDescriptor.ofVoid()).invokeExact();
  }
}
