package io.sluice.transport.poller;

import org.jspecify.annotations.Nullable;

/**
 * What a callback can change about its thread, and the next callback would inherit: the context
 * class loader, the name, the priority and the handler of uncaught exceptions.
 */
record ThreadState(
    Thread thread,
    @Nullable ClassLoader loader,
    String name,
    int priority,
    Thread.@Nullable UncaughtExceptionHandler handler) {
  static ThreadState of(Thread thread) {
    return new ThreadState(
        thread,
        thread.getContextClassLoader(),
        thread.getName(),
        thread.getPriority(),
        thread.getUncaughtExceptionHandler());
  }

  /** Costs four comparisons while nothing has changed. */
  @SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"})
  void restore() {
    if (thread.getContextClassLoader() != loader
        || thread.getName() != name
        || thread.getPriority() != priority
        || thread.getUncaughtExceptionHandler() != handler) {
      thread.setContextClassLoader(loader);
      thread.setName(name);
      thread.setPriority(priority);
      thread.setUncaughtExceptionHandler(handler);
    }
  }
}
