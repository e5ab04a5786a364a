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
  private boolean withheld;

  CompletionGate(WireTimers timers) {
    this.timers = timers;
    timer = timers.timer(this::release);
  }

  boolean defers() {
    return withheld || delayNanos > 0 || !held.isEmpty();
  }

  void defer(Runnable report) {
    held.add(new Held(timers.now() + delayNanos, report));
    if (!withheld && !timer.isStarted()) {
      timer.startAt(held.element().due());
    }
  }

  void delay(long nanos) {
    delayNanos = nanos;
  }

  void withhold(boolean newWithheld) {
    withheld = newWithheld;
    release();
  }

  private void release() {
    while (!withheld && !held.isEmpty()) {
      if (held.element().due() - timers.now() > 0) {
        timer.startAt(held.element().due());
        return;
      }
      held.remove().report().run();
    }
  }
}
