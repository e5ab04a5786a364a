package io.sluice.simulation;

import io.sluice.Node;
import io.sluice.fabrics.SimulatedHost;
import io.sluice.internal.node.NodeSettings;
import io.sluice.verbs.CompletionStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;

/**
 * A machine in a {@link Simulation}, running one program on one {@link Node}. The node's pollers,
 * and every task that they or the program schedule, pause and crash with it.
 */
public final class Host {
  private final Simulation simulation;
  private final String name;
  private final NodeSettings settings;
  private final Function<? super Node, ? extends Publisher<?>> program;
  private final SimulatedHost device;
  private final List<NodeProcess> lives = new ArrayList<>();

  Host(
      Simulation simulation,
      String name,
      NodeSettings settings,
      Function<? super Node, ? extends Publisher<?>> program) {
    this.simulation = simulation;
    this.name = name;
    this.settings = settings;
    this.program = program;
    device = simulation.network().host(name);
  }

  void boot() {
    NodeProcess life = new NodeProcess(simulation, device, settings);
    lives.add(life);
    life.owner.run(
        () -> {
          Flux.from(program.apply(life.node)).subscribe(null, failure -> onFailed(life, failure));
          life.turnOnce();
        });
  }

  private void onFailed(NodeProcess life, Throwable failure) {
    if (!life.owner.isDead()) {
      simulation.agenda.fail(new AssertionError("The program of " + name + " failed.", failure));
    }
  }

  private NodeProcess life() {
    return lives.getLast();
  }

  /** The name that it was given. */
  public String name() {
    return name;
  }

  /** Its node. Each {@link #restart} makes a new one. */
  public Node node() {
    return life().node;
  }

  /** Runs tasks in the present node's process, on the virtual clock. */
  public Scheduler scheduler() {
    return life().owner.scheduler;
  }

  /** Freezes the process, as a long collection does. Its NIC goes on, as hardware does. */
  public void pause() {
    simulation.note("pause " + name);
    life().owner.pause();
  }

  /** Ends a {@link #pause}. What fell due meanwhile runs now. */
  public void resume() {
    simulation.note("resume " + name);
    life().owner.resume();
  }

  /**
   * Pulls the plug. Its subscribers hear no more, not even an error, and its peers are told
   * nothing: they learn of it when their sends run out of retries, or by {@code peerTimeout}.
   */
  public void crash() {
    simulation.checkOpen();
    if (isUp()) {
      life().owner.kill();
      device.crash();
    }
  }

  /** Crashes if it is up, then runs its program again on a new node. */
  public void restart() {
    crash();
    simulation.note("restart " + name);
    boot();
  }

  /** Whether it has not crashed since it last started. */
  public boolean isUp() {
    return !life().owner.isDead();
  }

  /** Has the NIC report work this long after it finished, until this is called with zero. */
  public void delayCompletions(Duration delay) {
    simulation.note("delay the completions of " + name + " by " + Simulation.nanos(delay));
    device.delayCompletions(delay, delay);
  }

  /** Makes the next request that this host posts end with {@code status}, and so its connection. */
  public void failNextCompletion(CompletionStatus status) {
    device.failRequest(_ -> true, status, 0);
  }

  /** Its NIC, for finer faults. */
  public SimulatedHost device() {
    return device;
  }

  /** The bytes of slots and allocated regions that the present node has not freed. */
  public long nativeBytes() {
    return life().memory.bytes();
  }

  void free() {
    lives.forEach(NodeProcess::free);
  }

  @Override
  public String toString() {
    return name;
  }
}
