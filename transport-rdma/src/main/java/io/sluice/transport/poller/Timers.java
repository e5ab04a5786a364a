package io.sluice.transport.poller;

import java.util.TreeSet;
import org.agrona.concurrent.NanoClock;

/** One poller's running timers, in the order in which they fall due. */
final class Timers {

  private final TreeSet<Timer> running = new TreeSet<>(Timer.SOONEST_FIRST);
  private final Poller poller;
  final NanoClock clock;
  private long started;

  Timers(Poller poller) {
    this.poller = poller;
    clock = poller.clock();
  }

  void start(Timer timer, long deadline) {
    cancel(timer);
    timer.deadline = deadline;
    timer.sequence = started++;
    running.add(timer);
  }

  void cancel(Timer timer) {
    running.remove(timer);
  }

  boolean isRunning(Timer timer) {
    return running.contains(timer);
  }

  long nextDeadline() {
    return running.isEmpty() ? Long.MAX_VALUE : running.first().deadline;
  }

  int runDue(long now, TurnBudget budget) {
    int count = 0;
    long startedBefore = started;
    while (nextDeadline() <= now
        && running.first().sequence < startedBefore
        && (count == 0 || budget.spend(1))) {
      count++;
      poller.contain(running.removeFirst().task);
    }
    return count;
  }
}
