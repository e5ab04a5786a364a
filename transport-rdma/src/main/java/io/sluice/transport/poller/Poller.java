package io.sluice.transport.poller;

import io.sluice.buffer.MappedArena;
import io.sluice.transport.Fault;
import io.sluice.transport.Printable;
import io.sluice.transport.TransportException;
import io.sluice.verbs.Fabric;
import java.lang.foreign.Arena;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Owns one fabric, its completion queues and their connections. It is a step function: its own
 * thread, a simulation or an event loop calls {@link #onStart}, then {@link #doWork} and {@link
 * #sleep} in turn, then {@link #onClose}. Other threads reach it only through {@link #raise}.
 */
public final class Poller implements Agent, Executor {
  private static final System.Logger LOG = System.getLogger("io.sluice.poller");
  // Looking for events is a system call.
  private static final long EVENT_INTERVAL_NANOS = 500_000;

  private final Fabric fabric;
  private final NanoClock clock;
  private final Supplier<Arena> arenas;
  private final Signals signals = new Signals(this);
  private final TurnBudget budget;
  private final Completions completions;
  private final Events events;
  private final Timers timers;
  private final SlowVerbs slowVerbs;
  private @Nullable Thread thread;
  private @Nullable ThreadState ownThread;
  private @Nullable TransportException failure;
  private boolean simulated;

  private @Nullable Object reader;
  private boolean reading;

  /** Whether a slot has been read since the thread was last restored. */
  private boolean mayBeAltered;

  private long eventsDue = Long.MIN_VALUE;
  private volatile boolean sleeping;
  private volatile boolean stopped;
  private final AtomicInteger lateSignals = new AtomicInteger();

  public Poller(Fabric fabric, NanoClock clock) {
    this(fabric, clock, MappedArena::ofShared);
    MappedArena.load();
  }

  /** {@code arenas} gives the memory that its connections register. */
  public Poller(Fabric fabric, NanoClock clock, Supplier<Arena> arenas) {
    this.arenas = arenas;
    this.fabric = fabric;
    this.clock = clock;
    timers = new Timers(this);
    budget = new TurnBudget(clock);
    completions = new Completions(budget);
    events = new Events(this);
    slowVerbs = new SlowVerbs(this);
  }

  public Fabric fabric() {
    return fabric;
  }

  public NanoClock clock() {
    return clock;
  }

  public TurnBudget budget() {
    return budget;
  }

  public Completions completions() {
    return completions;
  }

  public Events events() {
    return events;
  }

  public SlowVerbs slowVerbs() {
    return slowVerbs;
  }

  /** Says that a simulation drives this poller, whose work must then start no thread. */
  public void markSimulated() {
    simulated = true;
  }

  public boolean isSimulated() {
    return simulated;
  }

  /** Whose slot is being read, if any, for a codec whose messages belong to their connection. */
  public @Nullable Object reader() {
    return reading ? reader : null;
  }

  /** Stores a reference only when it changes, since that costs a garbage collector's barrier. */
  @SuppressWarnings("ReferenceEquality")
  public void beginSlot(Object connection) {
    if (mayBeAltered) {
      restoreThread();
    }
    if (reader != connection) {
      reader = connection;
    }
    reading = true;
  }

  public void endSlot() {
    reading = false;
    mayBeAltered = true;
  }

  /** Lets the connection that was read last be collected. */
  public void forgetReader() {
    reader = null;
  }

  public Arena newArena() {
    return arenas.get();
  }

  public Timer newTimer(Runnable task) {
    return new Timer(timers, task);
  }

  /** Whether the caller is the thread that drives this poller, and so may touch its state. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isCurrent() {
    return Thread.currentThread() == thread;
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Why nothing more can run here, once it has stopped. Poller only. */
  public TransportException stopCause() {
    return failure != null
        ? failure
        : new TransportException(Fault.CLOSED, "The node is closed. Create another.");
  }

  /**
   * Has the poller run {@code signal} soon, never within this call while the poller lives. Any
   * thread.
   */
  public void raise(Signal signal) {
    if (isCurrent()) {
      signals.addLocal(signal);
    } else if (signals.addForeign(signal)) {
      if (sleeping) {
        fabric.wakeUp();
      } else if (stopped) {
        runLateSignals();
      }
    }
  }

  /** The same, and behind every signal that has been raised before, by whichever thread. */
  public void raiseInOrder(Signal signal) {
    if (isCurrent()) {
      signals.takeCrossing();
    }
    raise(signal);
  }

  @Override
  public void execute(Runnable task) {
    raiseInOrder(
        new Signal() {
          @Override
          protected void onSignal() {
            task.run();
          }
        });
  }

  @Override
  public void onStart() {
    thread = Thread.currentThread();
  }

  /** As {@link #onStart}, on a thread that runs nothing else and so is kept as it is now. */
  void onStartOfOwnThread() {
    onStart();
    CurrentPoller.set(this);
    ownThread = ThreadState.of(Thread.currentThread());
  }

  /** Undoes what user code has done to the poller's own thread. None may be on the stack. */
  public void restoreThread() {
    mayBeAltered = false;
    if (ownThread != null) {
      ownThread.restore();
    }
  }

  /** Runs a step that may reach user code, so that the next step runs whatever it does. */
  public void contain(Runnable step) {
    try {
      step.run();
    } catch (Throwable thrown) {
      report(thrown);
    }
    restoreThread();
  }

  /**
   * Makes the driving thread a stranger until the next {@link #onStart}, while it drives others.
   */
  public void onLeave() {
    thread = null;
  }

  /**
   * One turn, whose cost follows the busy connections alone. Input, signals and timers each get a
   * slice of time at most, and what is left of one waits for the next turn.
   */
  @Override
  public int doWork() {
    int work = pollDevice() + runSignals();
    return budget.endTurn() ? work + doChores() : work;
  }

  private int pollDevice() {
    return fabric.progress() + completions.poll();
  }

  private int runSignals() {
    renewSpentBudget();
    return signals.isEmpty() ? 0 : signals.run(budget);
  }

  private void renewSpentBudget() {
    if (budget.isSpent()) {
      budget.renew();
    }
  }

  /** One turn that also looks at timers and events, for a driver whose clock jumps. */
  public int doAllWork() {
    choresAreDue();
    return doWork();
  }

  private void choresAreDue() {
    budget.renew();
    eventsDue = Long.MIN_VALUE;
  }

  private int doChores() {
    long now = budget.beginChores();
    int work = 0;
    if (now >= eventsDue) {
      eventsDue = now + EVENT_INTERVAL_NANOS;
      work = fabric.pollEvents(events);
    }
    work += timers.runDue(now, budget);
    renewSpentBudget();
    return work;
  }

  /** When the next timer falls due, by the injected clock; {@link Long#MAX_VALUE} if none runs. */
  public long nextDeadline() {
    return timers.nextDeadline();
  }

  /**
   * Sleeps on the device's events until there is work, a timer falls due or {@code maxNanos} pass.
   */
  public void sleep(long maxNanos) {
    try {
      long nanos = beginSleep(maxNanos);
      if (nanos > 0) {
        fabric.await(nanos);
      }
    } finally {
      endSleep();
    }
  }

  /**
   * The first half of {@link #sleep}, for a driver that does its own waiting. Returns how long it
   * may wait for the fabric to wake it, if that is positive. {@link #endSleep} must follow.
   */
  public long beginSleep(long maxNanos) {
    completions.arm();
    sleeping = true;
    // Look again after announcing: whatever came before the announcement will wake nobody.
    if (pollDevice() > 0 || !signals.isEmpty()) {
      return 0;
    }
    eventsDue = Long.MIN_VALUE;
    long deadline = nextDeadline();
    return deadline == Long.MAX_VALUE ? maxNanos : Math.min(maxNanos, deadline - clock.nanoTime());
  }

  public void endSleep() {
    sleeping = false;
    budget.renew();
  }

  /**
   * Takes what a turn or a sleep threw. Connections and tasks contain their own failures, so it is
   * the device's. {@link #onClose} must follow, and gives it to everything that is still open.
   */
  public void onFailure(Throwable thrown) {
    failure =
        new TransportException(
            Fault.DEVICE_FAILED,
            "The device failed, and its poller stopped: "
                + Printable.describe(thrown)
                + ". Listen or connect again.",
            thrown);
    LOG.log(
        System.Logger.Level.ERROR,
        "The device failed, and its poller stops, with its servers and connections.",
        thrown);
  }

  /**
   * Fails whatever is still open and frees the fabric, after any slow verb that is still running.
   */
  @Override
  public void onClose() {
    lateSignals.incrementAndGet();
    stopped = true;
    slowVerbs.stop();
    events.stopAll();
    slowVerbs.whenIdle(fabric::close);
    ownThread = null;
    runSignalsUntilNoneRemain();
  }

  /**
   * Once stopped, the thread that raises a signal stands in for the poller, one at a time. Every
   * connection is closed by then, so all that a signal can do is fail its caller.
   */
  private void runLateSignals() {
    if (lateSignals.getAndIncrement() == 0) {
      runSignalsUntilNoneRemain();
    }
  }

  private void runSignalsUntilNoneRemain() {
    int missed = 1;
    do {
      thread = Thread.currentThread();
      while (runSignals() > 0) {
        Thread.onSpinWait();
      }
      thread = null;
      missed = lateSignals.addAndGet(-missed);
    } while (missed != 0);
  }

  @Override
  public String roleName() {
    return "sluice-poller";
  }

  /** Logs what no stream or connection could be blamed for. */
  public static void report(Throwable thrown) {
    LOG.log(
        System.Logger.Level.ERROR,
        "A task on a Sluice poller failed; the poller goes on.",
        Printable.failure(thrown));
  }
}
