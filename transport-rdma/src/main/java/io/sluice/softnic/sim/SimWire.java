package io.sluice.softnic.sim;

import static java.util.Objects.requireNonNull;

import io.sluice.softnic.Simulator;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.Wire;
import io.sluice.softnic.wire.WireTimers;
import io.sluice.verbs.Address;
import io.sluice.verbs.Gid;
import io.sluice.verbs.Listener;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One NIC's place on a simulated network. */
final class SimWire implements Wire, Simulator {
  final Network network;
  final SimHost host;
  private final Gid gid;
  private final Runnable onWakeUp;

  /** The circuits whose oldest packet has arrived here, and waits for {@link #progress}. */
  private final SequencedSet<SimCircuit> arrived = new LinkedHashSet<>();

  private boolean unplugged;
  private volatile boolean woken;
  private volatile @Nullable Thread sleeper;

  SimWire(SimHost host, Runnable onWakeUp) {
    this.onWakeUp = onWakeUp;
    this.host = host;
    network = host.network;
    gid = network.nextGid();
  }

  boolean canReach(SimWire other) {
    return !unplugged && !other.unplugged && !host.routeTo(other.host).cut;
  }

  void unplug() {
    unplugged = true;
    network.listeners.values().removeIf(listener -> listener.wire() == this);
  }

  /** Ends an {@link #await}. Starting a timer needs this, since the sleeper does not know of it. */
  void endAwait() {
    woken = true;
    LockSupport.unpark(sleeper);
  }

  @Override
  public Scheme scheme() {
    return Scheme.SIM;
  }

  @Override
  public WireTimers timers() {
    return network.timers;
  }

  @Override
  public Listener listen(Address address, int backlog, Function<Circuit, PacketHandler> acceptor) {
    SimListener listener = new SimListener(this, address, acceptor);
    if (!unplugged && network.listeners.putIfAbsent(address.name(), listener) != null) {
      throw new VerbsException(
          VerbsException.Reason.ADDRESS_IN_USE,
          address + " is in use by another listener. Close it, or choose another name.");
    }
    return listener;
  }

  @Override
  public Circuit connect(Address address, PacketHandler handler) {
    SimListener listener = network.listeners.get(address.name());
    if (listener == null) {
      throw new VerbsException(VerbsException.Reason.ADDRESS_UNAVAILABLE, nobodyListening(address));
    }
    SimCircuit circuit = new SimCircuit(this);
    circuit.handler = handler;
    circuit.connectingTo = listener;
    return circuit;
  }

  static String nobodyListening(Address address) {
    return "Nobody is listening at " + address + ". Start the listener first, or check the name.";
  }

  @Override
  public void adopt(Circuit circuit, PacketHandler handler) {
    SimCircuit adopted = (SimCircuit) circuit;
    adopted.wire = this;
    adopted.handler = handler;
    requireNonNull(adopted.peer).retry();
  }

  @Override
  public boolean isPolled() {
    return network.polled;
  }

  void onArrival(SimCircuit from) {
    arrived.add(from);
    wakeUp();
  }

  @Override
  public int progress() {
    int work = network.timers.runDue();
    for (int left = arrived.size(); left > 0; left--) {
      arrived.removeFirst().deliver(this);
      work++;
    }
    return work;
  }

  @Override
  public void poll() {
    settle();
  }

  @Override
  public void await(long timeoutNanos) {
    sleeper = Thread.currentThread();
    if (!woken) {
      LockSupport.parkNanos(this, timeoutNanos);
    }
    sleeper = null;
    woken = false;
  }

  @Override
  public void wakeUp() {
    endAwait();
    onWakeUp.run();
  }

  @Override
  public void close() {
    host.forget(this);
  }

  @Override
  public Object lock() {
    return network;
  }

  @Override
  public void settle() {
    network.timers.runDue();
  }

  @Override
  public @Nullable VerbsException onCall(Verb verb) {
    return unplugged ? null : host.onCall(verb);
  }

  @Override
  public @Nullable Fault onPost(int queuePairNumber, WorkRequest request) {
    return unplugged ? null : host.onPost(queuePairNumber, request);
  }

  @Override
  public boolean defers(boolean sends) {
    return host.gate(sends).defers();
  }

  @Override
  public void defer(boolean sends, Runnable report) {
    host.gate(sends).defer(report);
    endAwait();
  }

  @Override
  public void onReceiverNotReady() {
    network.receiverNotReady++;
    network.note(() -> host + " has no receive posted");
  }

  @Override
  public void onOverrun() {
    network.overruns++;
    network.note(() -> host + " overruns a completion queue");
  }

  @Override
  public long addressOf(MemorySegment memory) {
    return network.addressOf(memory);
  }

  @Override
  public Gid gid() {
    return gid;
  }

  @Override
  public Gid peerOf(Address address, @Nullable Circuit circuit) {
    if (circuit instanceof SimCircuit near && near.peer != null) {
      return near.peer.wire.gid;
    }
    SimListener listener = network.listeners.get(address.name());
    return listener == null ? gid : listener.wire().gid;
  }

  @Override
  public Circuit pair(int number, Gid peer, int peerNumber, PacketHandler handler) {
    SimCircuit circuit = new SimCircuit(this);
    Network.Target self = new Network.Target(gid, number);
    Network.Target wanted = new Network.Target(peer, peerNumber);
    circuit.handler = handler;
    circuit.self = self;
    circuit.wanted = wanted;
    SimCircuit other = network.unpaired.get(wanted);
    if (other != null && self.equals(other.wanted)) {
      network.unpaired.remove(wanted);
      circuit.join(other);
      other.retry();
    } else {
      network.unpaired.put(self, circuit);
    }
    return circuit;
  }

  @Override
  public void attach(Gid destination, int number, Consumer<Datagram> receiver) {
    network
        .members
        .computeIfAbsent(new Network.Target(destination, number), _ -> new ArrayList<>())
        .add(new Network.Member(this, receiver));
  }

  @Override
  public void detach(Gid destination, int number, Consumer<Datagram> receiver) {
    network.members.computeIfPresent(
        new Network.Target(destination, number),
        (_, members) -> {
          members.remove(new Network.Member(this, receiver));
          return members.isEmpty() ? null : members;
        });
  }

  @Override
  public void send(Datagram datagram) {
    Network.Target target =
        new Network.Target(datagram.destination(), datagram.destinationNumber());
    for (Network.Member member : network.members.getOrDefault(target, List.of())) {
      SimWire to = member.wire();
      Runnable arrive =
          () -> {
            if (canReach(to) && network.members.getOrDefault(target, List.of()).contains(member)) {
              network.note(
                  () -> host + " > " + to.host + " DATAGRAM " + datagram.data().length + " B");
              member.receiver().accept(datagram);
            }
          };
      network
          .timers
          .timer(arrive)
          .startAt(network.arrival(host.routeTo(to.host), datagram.data().length));
      to.endAwait();
    }
  }
}
