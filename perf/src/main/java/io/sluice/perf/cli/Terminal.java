package io.sluice.perf.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A line on standard error that is redrawn in place, and only on a terminal. */
public final class Terminal {
  private static final String ERASE_LINE = "\r\033[K";
  private static final boolean PRESENT = standardErrorIsTerminal();

  private Terminal() {}

  /** Whether a person is likely to be watching standard error. */
  public static boolean isPresent() {
    return PRESENT;
  }

  /** Replaces the live line. */
  public static void show(String line) {
    if (PRESENT) {
      System.err.print(ERASE_LINE + line);
      System.err.flush();
    }
  }

  /** Removes the live line. */
  public static void clear() {
    show("");
  }

  // System.console() looks at standard input and output, which a transfer usually redirects.
  private static boolean standardErrorIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
          && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException notLinux) {
      return false;
    }
  }
}
