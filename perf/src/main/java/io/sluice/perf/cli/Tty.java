package io.sluice.perf.cli;

import java.io.IOException;
import java.nio.file.Path;

/** A line on standard error that is redrawn in place, and only on a terminal. */
public final class Tty {
  private static final String ERASE_LINE = "\r\033[K";
  // A line that wrapped could not be erased.
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";
  private static final boolean PRESENT =
      isTerminal(Path.of("/proc/self/fd/2")) && !"dumb".equals(System.getenv("TERM"));

  private static boolean showing;
  private static boolean exiting;

  static {
    if (PRESENT) {
      Runtime.getRuntime().addShutdownHook(new Thread(Tty::clearForGood));
    }
  }

  private Tty() {}

  /** Whether a person is likely to be watching standard error. */
  public static boolean isPresent() {
    return PRESENT;
  }

  /** Replaces the live line. */
  public static synchronized void show(String line) {
    if (PRESENT && !exiting) {
      showing = true;
      System.err.print(ERASE_LINE + WRAP_OFF + line + WRAP_ON);
      System.err.flush();
    }
  }

  /** Removes the live line. */
  public static synchronized void clear() {
    if (showing) {
      showing = false;
      System.err.print(ERASE_LINE);
      System.err.flush();
    }
  }

  private static synchronized void clearForGood() {
    exiting = true;
    clear();
  }

  /** {@link System#console} needs standard input and output, which a transfer usually redirects. */
  public static boolean isTerminal(Path file) {
    try {
      String device = file.toRealPath().toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException pipeOrSocket) {
      return false;
    }
  }
}
