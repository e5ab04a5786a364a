package io.sluice.fabrics;

import io.sluice.softnic.sim.Network;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.LinkLayer;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;

/**
 * A private network of {@code sim://} fabrics, for tests. Driven by one thread on a virtual clock,
 * one seed gives one run: the same keys, addresses, delays and trace.
 *
 * <p>Its NICs step by themselves: whatever is due is delivered during any verb of any of its
 * fabrics. Links start with no latency and no limit, so at first everything is due at once.
 * Otherwise, move the clock on by {@link #nanosUntilDue} and call {@link #deliverDue}.
 *
 * <p>Any thread may call it. Callbacks run under the network's lock, and must not call verbs.
 */
public final class SimulatedNetwork {
  private final Network network;

  /**
   * An empty network.
   *
   * @param seed the source of all its chance
   * @param clock the time in nanoseconds
   * @param profile what its NICs behave as
   */
  public SimulatedNetwork(long seed, LongSupplier clock, NicProfile profile) {
    Fabrics.checkJvmFlags();
    network = new Network(seed, clock, profile.model, false);
  }

  /** The same, with the {@linkplain NicProfile#of plain profile} of a link layer. */
  public SimulatedNetwork(long seed, LongSupplier clock, LinkLayer linkLayer) {
    this(seed, clock, NicProfile.of(linkLayer));
  }

  /** Makes it behave as shm and tcp do, so that Sluice's own tests can simulate the wire port. */
  void usePolledWires() {
    network.usePolledWires();
  }

  /** The host with this name, which exists from its first mention. */
  public SimulatedHost host(String name) {
    return new SimulatedHost(network.host(name));
  }

  /**
   * The time until a packet or a time-out is due: 0 if one is, {@link Long#MAX_VALUE} if none
   * waits.
   */
  public long nanosUntilDue() {
    return network.nanosToNext();
  }

  /** Delivers the packets and time-outs that are due, and returns how many. */
  public int deliverDue() {
    return network.deliverDue();
  }

  /**
   * Draws each packet's one-way delay in nanoseconds, on links with no latency of their own. A
   * connection's packets still arrive in order.
   */
  public void latency(ToLongFunction<RandomGenerator> nanos) {
    network.latency(nanos);
  }

  /** The same, for both directions between two hosts. */
  public void latency(String a, String b, ToLongFunction<RandomGenerator> nanos) {
    network.latency(network.host(a), network.host(b), nanos);
  }

  /** Limits each direction of the links that have no bandwidth of their own. */
  public void bandwidth(long bytesPerSecond) {
    network.bandwidth(positive(bytesPerSecond));
  }

  /** The same, between two hosts. */
  public void bandwidth(String a, String b, long bytesPerSecond) {
    network.bandwidth(network.host(a), network.host(b), positive(bytesPerSecond));
  }

  private static long positive(long bytesPerSecond) {
    if (bytesPerSecond <= 0) {
      throw new IllegalArgumentException(
          "The bandwidth is "
              + bytesPerSecond
              + ", but must be positive. To stop a link, partition it.");
    }
    return bytesPerSecond;
  }

  /**
   * Stops all packets between two hosts. Work in flight goes on if the link heals within its
   * retries, about 3.8 s by default, and otherwise ends with {@link
   * CompletionStatus#RETRY_EXC_ERR}.
   */
  public void partition(String a, String b) {
    network.cut(network.host(a), network.host(b), true);
  }

  /** Ends one partition. */
  public void heal(String a, String b) {
    network.cut(network.host(a), network.host(b), false);
  }

  /** Ends every partition. */
  public void heal() {
    network.healAll();
  }

  /** Gives {@code lines} one line, for people to read, about each packet and each fault. */
  public void trace(Consumer<String> lines) {
    network.trace(lines);
  }

  /** How often a message has found no receive posted. */
  public long receiverNotReadyCount() {
    return network.receiverNotReadyCount();
  }

  /** How many completion queues have been overrun. */
  public long overrunCount() {
    return network.overrunCount();
  }

  /** The fabrics, and the objects made from them, that are open. A crash counts as closing them. */
  public int openObjects() {
    return network.openObjects();
  }

  /** Whether a remote key or an unfinished request still lets a NIC touch any of {@code memory}. */
  public boolean canReach(MemorySegment memory) {
    return network.reaches(memory);
  }
}
