package io.sluice.perf.compare.contenders;

/** Ends the comparison for this contender from a thread or callback that has no round to fail. */
final class Fatal {
  private Fatal() {}

  static void report(Throwable cause) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
  }
}
