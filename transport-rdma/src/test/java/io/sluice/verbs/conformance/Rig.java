package io.sluice.verbs.conformance;

import static io.sluice.verbs.ConnectionEvent.Type.ADDR_RESOLVED;
import static io.sluice.verbs.ConnectionEvent.Type.ROUTE_RESOLVED;

import io.sluice.verbs.Access;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ServiceType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** Two fabrics, driven in turn from the test's thread. Every wait is bounded. */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final ConnectParameters PLAIN = ConnectParameters.of(new byte[0], 4);
  private static final long PAUSE_NANOS = 100_000;

  final Subject subject;
  final Host active;
  final Host passive;
  private final List<Host> hosts = new ArrayList<>();
  private final List<Memory> memories = new ArrayList<>();
  private final Arena arena = Arena.ofShared();
  private Listener listener;

  Rig(Subject subject) {
    this.subject = subject;
    active = openHost();
    passive = openHost();
  }

  Host openHost() {
    Host host = new Host(this, subject.openFabric());
    hosts.add(host);
    return host;
  }

  /** Takes a host out of the rig's turns, for the test to drive and close. */
  Fabric release(Host host) {
    hosts.remove(host);
    return host.fabric;
  }

  /** Whether the device's column in the manual says yes to {@code trait}. */
  boolean promises(Trait trait) {
    try {
      return DeviceTable.column(subject.column()).get(trait.row).equals("yes");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Listener listener() {
    if (listener == null) {
      listener = passive.fabric.listen(subject.listenAddress(), 8, ServiceType.RELIABLE);
    }
    return listener;
  }

  /** An active end with its route resolved, and no queue pair yet. */
  Side resolve(Address address, ServiceType type) {
    Endpoint endpoint = active.fabric.resolve(address, PATIENCE, type);
    active.expect(endpoint, ADDR_RESOLVED);
    active.expect(endpoint, ROUTE_RESOLVED);
    return new Side(active, endpoint);
  }

  Side resolve() {
    return resolve(listener().address(), ServiceType.RELIABLE);
  }

  /** An active end that has asked the listener to connect. */
  Side dial(ConnectParameters parameters) {
    Side client = resolve().open();
    client.endpoint.connect(parameters);
    return client;
  }

  /** The passive end of the next request, with no queue pair yet. */
  Side incoming() {
    return new Side(passive, passive.request().endpoint());
  }

  Pair connect() {
    return connect(spec -> spec);
  }

  Pair connect(UnaryOperator<QueuePairSpec> change) {
    Side client = resolve();
    client.open(change.apply(client.spec())).endpoint.connect(PLAIN);
    Side server = incoming();
    return new Pair(client, server.open(change.apply(server.spec()))).accept(PLAIN);
  }

  Memory allocate(ProtectionDomain domain, int bytes, Set<Access> access) {
    Memory memory = new Memory(arena, domain, bytes, access, memories.size());
    memories.add(memory);
    return memory;
  }

  /** Gives every host one turn, and returns the work done. */
  int turn() {
    int work = 0;
    for (Host host : hosts) {
      work += host.turn();
    }
    return work;
  }

  void until(String awaited, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new AssertionError("Waited " + PATIENCE + " for " + awaited + ". Hosts: " + hosts);
      }
      if (turn() == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  /** Gives what should not happen a chance to. A slow machine can only make a test pass. */
  void linger() {
    for (int i = 0; i < 20; i++) {
      turn();
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  /** Closes the fabrics with whatever is open on them, and checks that no device strayed. */
  @Override
  public void close() {
    hosts.forEach(host -> host.fabric.close());
    try (arena) {
      memories.forEach(Memory::assertGuardsIntact);
    }
  }
}
