package io.sluice.verification.races;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.sluice.transport.poller.Signal;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Another thread against a poller's turn, its sleep and its close. */
public final class PollerRaces {
  private PollerRaces() {}

  @JCStressTest
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "The last run saw the last write.")
  @State
  public static class RaiseAgainstRun extends Signal {
    private final QuietFabric fabric = new QuietFabric();
    private int written = 1;
    private int seen;

    public RaiseAgainstRun() {
      fabric.poller.raise(this);
    }

    @Override
    protected void onSignal() {
      seen = written;
    }

    @Actor
    public void other() {
      written = 2;
      fabric.poller.raise(this);
    }

    @Actor
    public void poller() {
      fabric.drive(1);
    }

    @Arbiter
    public void afterwards(I_Result result) {
      fabric.drive(1);
      result.r1 = seen;
    }
  }

  @JCStressTest
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It saw the task, and stayed awake.")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It slept, and was woken.")
  @State
  public static class RaiseAgainstSleep {
    private final QuietFabric fabric = new QuietFabric();

    @Actor
    public void other() {
      fabric.poller.execute(() -> {});
    }

    /** With no end to the sleep, since nothing but a wake-up would end a real one. */
    @Actor
    public void poller(ZZ_Result result) {
      fabric.poller.onStart();
      result.r1 = fabric.poller.beginSleep(Long.MAX_VALUE) > 0;
    }

    @Arbiter
    public void afterwards(ZZ_Result result) {
      result.r2 = fabric.woken;
    }
  }

  @JCStressTest
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "Each task ran once, and never two at a time.")
  @State
  public static class RaiseAgainstClose {
    private final QuietFabric fabric = new QuietFabric();
    private int runs;

    public RaiseAgainstClose() {
      fabric.poller.execute(() -> runs++);
    }

    @Actor
    public void other() {
      fabric.poller.execute(() -> runs++);
    }

    @Actor
    public void poller() {
      fabric.poller.onStart();
      fabric.poller.onClose();
    }

    @Arbiter
    public void afterwards(I_Result result) {
      result.r1 = runs;
    }
  }
}
