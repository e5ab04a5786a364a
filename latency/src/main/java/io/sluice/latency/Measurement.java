package io.sluice.latency;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

/**
 * A run in progress, as a step function: it needs no thread of its own, so it can share a poller's
 * or follow a virtual clock. One thread at a time may {@link #step}; any may do the rest.
 */
public final class Measurement {
  private static final int SENDS_PER_STEP = 64;
  private static final long SAMPLE_NANOS = 20_000;
  private static final int MAX_INTERVALS = 100;
  // So that the compiler has seen a phase end and another begin before the measured one does.
  private static final int MIN_WARMUP_PHASES = 8;
  // A warm-up can end early only between phases, and each phase holds a histogram.
  private static final int MAX_WARMUP_PHASES = 64;
  private static final Duration WARMUP_PHASE = Duration.ofMillis(500);

  /**
   * How far a run has got.
   *
   * @param warmingUp whether the measured part is still to come
   * @param received the replies of this part so far
   * @param recentP99Nanos the 99th percentile of the last interval
   */
  public record Progress(boolean warmingUp, long received, long recentP99Nanos) {}

  private final Load load;
  private final Map<String, String> labels;
  private final LongSupplier clock;
  private final OpenRequests requests;
  private final StallCounter[] counters;
  private final List<Witness> witnesses;
  private final List<LoadPhase> phases = new ArrayList<>();
  private final SlowRequests slowest = new SlowRequests();
  private final AtomicReference<@Nullable String> stopReason = new AtomicReference<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final long originNanos;
  private final long warmupPhaseNanos;
  private final Instant startedAt = Instant.now();

  private volatile LoadPhase phase;
  private volatile int skipToPhase;
  private @Nullable ThreadWitness thread;
  private int phaseIndex;
  private long nextSampleNanos;
  private long lastStepNanos;
  private long stepBeforeLastNanos;
  private long atLimitNanos;
  private boolean warmupTimedOut;
  private @Nullable Run result;

  Measurement(
      Load load,
      Map<String, String> labels,
      LongSupplier clock,
      OpenRequests requests,
      @Nullable ThreadWitness thread,
      List<StallCounter> counters,
      List<Witness> witnesses) {
    this.load = load;
    this.labels = labels;
    this.clock = clock;
    this.requests = requests;
    this.thread = thread;
    this.witnesses = witnesses;
    this.counters = counters.toArray(new StallCounter[counters.size() + 1]);
    this.counters[counters.size()] = new StallCounter(Cause.IN_FLIGHT_LIMIT, () -> atLimitNanos);
    int warmupPhases =
        Math.clamp(load.warmup().dividedBy(WARMUP_PHASE), MIN_WARMUP_PHASES, MAX_WARMUP_PHASES);
    warmupPhaseNanos = load.warmup().toNanos() / warmupPhases;
    for (int i = 0; i < warmupPhases && warmupPhaseNanos > 0; i++) {
      phases.add(new LoadPhase(load, warmupPhaseNanos, 0, 1));
    }
    long catchUpNanos = load.isScheduled() ? load.timeout().toNanos() : 0;
    phases.add(new LoadPhase(load, load.duration().toNanos(), catchUpNanos, MAX_INTERVALS));
    phase = phases.getFirst();
    originNanos = clock.getAsLong();
  }

  /**
   * Records replies and sends what is due, without blocking. Returns false once the run is over.
   */
  public boolean step() {
    if (isOver()) {
      return false;
    }
    long now = clock.getAsLong();
    if (thread != null) {
      thread.turn(now);
    }
    LoadPhase current = phase;
    if (!current.hasBegun()) {
      begin(current, now);
    }
    if (!requests.hasRoom() && load.isScheduled()) {
      atLimitNanos += now - lastStepNanos;
    }
    // A reply that came just after its poll is seen only after the next step, so two steps count.
    requests.collect(current, slowest, stepBeforeLastNanos);
    stepBeforeLastNanos = lastStepNanos;
    lastStepNanos = now;
    for (int i = 0;
        i < SENDS_PER_STEP && canSend(current, now) && now >= current.nextDueNanos();
        i++) {
      requests.send(current.nextDueNanos());
      current.onSent();
    }

    if (now >= nextSampleNanos) {
      nextSampleNanos = now + SAMPLE_NANOS;
      sample(now);
    }
    if (now >= current.endNanos() || stopReason.get() != null) {
      windDown(current, now);
    }
    return !isOver();
  }

  private boolean canSend(LoadPhase current, long now) {
    return requests.hasRoom() && current.isSending(now);
  }

  private void begin(LoadPhase next, long now) {
    next.begin(now);
    nextSampleNanos = now;
    lastStepNanos = now;
  }

  private void sample(long now) {
    for (StallCounter counter : counters) {
      counter.sample(now);
    }
  }

  /** A phase ends only when it has drained or timed out, so no backlog of it is measured. */
  private void windDown(LoadPhase current, long now) {
    boolean drained = requests.inFlight() == 0 && !current.isSending(now);
    boolean stopped = stopReason.get() != null;
    if (!drained && !stopped && now - current.endNanos() < load.timeout().toNanos()) {
      return;
    }
    if (!drained) {
      requests.collect(current, slowest, stepBeforeLastNanos);
      requests.cancelAll();
    }
    if (stopped || phaseIndex + 1 == phases.size()) {
      sample(now);
      ended.countDown();
    } else {
      endWarmupPhase(!drained);
    }
  }

  private void endWarmupPhase(boolean timedOut) {
    // A service that goes on losing requests would otherwise cost a time-out in every phase.
    int following = timedOut && warmupTimedOut ? phases.size() - 1 : phaseIndex + 1;
    warmupTimedOut |= timedOut;
    // Only the longest are kept, so those of the warm-up would crowd out the measured part's.
    slowest.clear();
    for (StallCounter counter : counters) {
      counter.forget();
    }
    witnesses.forEach(Witness::forget);
    // A branch first taken here would cost a recompilation just before the measured part.
    phaseIndex = Math.max(following, skipToPhase);
    phase = phases.get(phaseIndex);
  }

  /**
   * The latest time at which to step again. Whoever drives a virtual clock steps then, and also
   * after each reply.
   */
  public long nextStepNanos() {
    LoadPhase current = phase;
    if (!current.hasBegun()) {
      return clock.getAsLong();
    }
    if (canSend(current, lastStepNanos)) {
      return Math.max(lastStepNanos, current.nextDueNanos());
    }
    return current.endNanos() + (lastStepNanos < current.endNanos() ? 0 : load.timeout().toNanos());
  }

  /**
   * Steps as a task that reschedules itself until the run is over, and returns at once. On a Sluice
   * connection's scheduler, that is one step for each turn of its poller.
   */
  public Measurement spinOn(Scheduler scheduler) {
    Runnable spin =
        new Runnable() {
          @Override
          public void run() {
            try {
              if (step()) {
                scheduler.schedule(this);
              }
            } catch (RuntimeException | Error e) {
              abandon(e);
            }
          }
        };
    scheduler.schedule(spin);
    return this;
  }

  /**
   * Steps only when a request is due or has ended, and returns at once. The scheduler may sleep, or
   * move a virtual clock, in between; the time that it takes to wake counts as latency.
   */
  public Measurement sleepOn(Scheduler scheduler) {
    thread = null;
    Scheduler.Worker worker = scheduler.createWorker();
    Disposable.Swap timer = Disposables.swap();
    Runnable wake =
        new Runnable() {
          @Override
          public void run() {
            try {
              if (step()) {
                timer.update(
                    worker.schedule(
                        this, nextStepNanos() - clock.getAsLong(), TimeUnit.NANOSECONDS));
              } else {
                timer.dispose();
              }
            } catch (RuntimeException | Error e) {
              abandon(e);
            }
          }
        };
    requests.afterEach(
        () -> {
          try {
            worker.schedule(wake);
          } catch (RejectedExecutionException e) {
            abandon(e);
          }
        });
    requests.wake();
    return this;
  }

  private void abandon(Throwable cause) {
    stop(Verdict.message(cause));
    ended.countDown();
  }

  /**
   * Ends the run at its next step. It keeps what it has measured, and is invalid for this reason.
   */
  public void stop(String reason) {
    if (!isOver() && stopReason.compareAndSet(null, reason)) {
      requests.wake();
    }
  }

  /**
   * Cuts the warm-up short, which makes the load's {@link Load#warmup} a limit. It goes on for up
   * to a second, or a 32nd of the limit if that is longer, so that whatever the caller disturbed
   * can settle. The {@linkplain Run#load run's load} then has the warm-up that took place.
   */
  public void endWarmup() {
    skipToPhase = phases.size() - 2;
  }

  /** Waits for the run to be over, and returns whether it is. */
  public boolean await(Duration limit) throws InterruptedException {
    return ended.await(limit.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Whether the run is over, so that its {@link #result} is ready. */
  public boolean isOver() {
    return ended.getCount() == 0;
  }

  /** A rough view for a live line, read without disturbing the generator. */
  public Progress progress() {
    LoadPhase current = phase;
    boolean warmingUp = !current.equals(phases.getLast());
    long received =
        warmingUp ? phases.stream().mapToLong(LoadPhase::received).sum() : current.received();
    return new Progress(
        warmingUp, received, current.recent(clock.getAsLong()).getValueAtPercentile(99));
  }

  /**
   * Ends the witnesses, which may block, and works out the result.
   *
   * @throws IllegalStateException if the run is not over
   */
  public synchronized Run result() {
    if (!isOver()) {
      throw new IllegalStateException("The run is not over: step it until step() returns false.");
    }
    if (result == null) {
      LoadPhase measured = phases.getLast();
      List<String> notes = new ArrayList<>(Verdict.notesOnWarmup(warmup()));
      Attribution attribution = new Attribution(stalls(notes));
      List<Interval> intervals = intervals(measured);
      Histogram total = Interval.sum(intervals);
      long median = total.getValueAtPercentile(50);
      long slow = Math.max(median + 1, total.lowestEquivalentValue(total.getValueAtPercentile(99)));
      List<SlowRequests.Times> slowRequests =
          measured.hasBegun() ? slowest.atLeast(slow) : List.of();
      result =
          new Run(
              new Summary(
                  Summary.FORMAT_VERSION,
                  startedAt.toString(),
                  labels,
                  Summary.SavedLoad.of(loadAsRun()),
                  Machine.describe(),
                  measured.sent(),
                  measured.received(),
                  measured.rateAchieved(lastStepNanos),
                  Verdict.problems(load, measured, stopReason.get(), lastStepNanos),
                  notes,
                  attribution.blame(slowRequests, median)),
              intervals,
              warmup().stream().flatMap(each -> intervals(each).stream()).toList());
    }
    return result;
  }

  private List<LoadPhase> warmup() {
    return phases.subList(0, phases.size() - 1);
  }

  private Load loadAsRun() {
    long skipped = warmup().stream().filter(each -> !each.hasBegun()).count();
    return load.withWarmup(load.warmup().minusNanos(skipped * warmupPhaseNanos));
  }

  private List<Interval> intervals(LoadPhase of) {
    return of.intervals(lastStepNanos, originNanos, startedAt.toEpochMilli());
  }

  private List<Stall> stalls(List<String> notes) {
    List<Stall> stalls = new ArrayList<>();
    for (StallCounter counter : counters) {
      stalls.addAll(counter.stalls());
    }
    for (Witness witness : witnesses) {
      try {
        stalls.addAll(witness.end());
      } catch (RuntimeException e) {
        // A dead server cannot say what it saw, and the latencies still stand.
        notes.add("Some causes may be missing: " + Verdict.message(e));
      }
    }
    return stalls;
  }
}
