package io.sluice.softnic.sim;

import io.sluice.softnic.wire.WireTimers;
import java.util.ArrayDeque;
import java.util.Queue;

/** Holds back one kind of a host's completions, for a time or until released, in their order. */
final class CompletionGate {
  private record Held(long due, Runnable report) {}

  private final WireTimers timers;
  private final WireTimers.Task timer;
  private final Queue<Held> held = new ArrayDeque<>();
  private long delayNanos;
  private boolean shut;

  CompletionGate(WireTimers timers) {
    this.timers = timers;
    timer = timers.timer(this::release);
  }

  boolean defers() {
    return shut || delayNanos > 0 || !held.isEmpty();
  }

  void defer(Runnable report) {
    held.add(new Held(timers.now() + delayNanos, report));
    if (!shut && !timer.isStarted()) {
      timer.startAt(held.element().due());
    }
  }

  void delay(long nanos) {
    delayNanos = nanos;
  }

  void shut(boolean newShut) {
    shut = newShut;
    release();
  }

  private void release() {
    while (!shut && !held.isEmpty()) {
      if (held.element().due() - timers.now() > 0) {
        timer.startAt(held.element().due());
        return;
      }
      held.remove().report().run();
    }
  }
}
