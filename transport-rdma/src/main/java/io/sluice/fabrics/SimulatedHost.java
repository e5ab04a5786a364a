package io.sluice.fabrics;

import io.sluice.softnic.sim.SimHost;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.WorkRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;

/** A machine on a {@link SimulatedNetwork}. A fault planned here applies to all of its fabrics. */
public final class SimulatedHost {
  private final SimHost host;

  SimulatedHost(SimHost host) {
    this.host = host;
  }

  /** Opens a fabric on this host. After a crash, that is its restart. */
  public Fabric open() {
    return open(() -> {});
  }

  /**
   * The same, for a thread that drives many fabrics and so cannot wait in {@link Fabric#await}.
   * {@code onWakeUp} runs when the fabric gets an event or a {@link Fabric#wakeUp}.
   */
  public Fabric open(Runnable onWakeUp) {
    return host.open(onWakeUp);
  }

  /**
   * Pulls the plug: its open fabrics fall silent for good and their names are free again. Peers are
   * told nothing, and learn of it when their sends run out of retries.
   */
  public void crash() {
    host.crash();
  }

  /**
   * Makes the {@code nth} call of {@code verb} from now fail with {@code reason}; 1 is the next.
   */
  public void failCall(Verb verb, int nth, VerbsException.Reason reason) {
    if (nth < 1) {
      throw new IllegalArgumentException("There is no call " + nth + ": the next one is 1.");
    }
    host.failCall(verb, nth, reason);
  }

  /**
   * Makes the next posted request that is {@code chosen} end with {@code status}, which fails its
   * queue pair. A send ends in its turn, without leaving; a receive when a message comes for it.
   */
  public void failRequest(Predicate<WorkRequest> chosen, CompletionStatus status, int vendorError) {
    if (status == CompletionStatus.SUCCESS) {
      throw new IllegalArgumentException("SUCCESS is no failure. Choose another status.");
    }
    host.failRequest(chosen, status, vendorError);
  }

  /** Drops the plans of {@link #failCall} and {@link #failRequest} that have chosen nothing yet. */
  public void forgetPlannedFailures() {
    host.forgetPlannedFailures();
  }

  /**
   * Shows {@code observer} each request as it is posted, with its queue pair's number, or 0 for a
   * shared receive queue. The request is valid only during the call.
   */
  public void onPost(ObjIntConsumer<WorkRequest> observer) {
    host.observe(observer);
  }

  /** Reports work this long after it finished. A disconnect waits for the receives before it. */
  public void delayCompletions(Duration sends, Duration receives) {
    host.delay(true, sends.toNanos());
    host.delay(false, receives.toNanos());
  }

  /**
   * Holds the completions of send queues until {@link #releaseCompletions}. The work itself goes
   * on.
   */
  public void withholdSendCompletions() {
    host.withhold(true, true);
  }

  /** Holds all completions until {@link #releaseCompletions}. The work itself goes on. */
  public void withholdCompletions() {
    host.withhold(true, true);
    host.withhold(false, true);
  }

  /** Reports what was withheld, in order. */
  public void releaseCompletions() {
    host.withhold(true, false);
    host.withhold(false, false);
  }

  /** The fabrics of this host, and the objects made from them, that are open. */
  public int openObjects() {
    return host.openObjects();
  }

  /** The kind of each open object made from this host's fabrics, such as "queue pair". */
  public List<String> describeOpenObjects() {
    return host.describeOpenObjects();
  }
}
