package io.sluice.verbs.conformance;

import static io.sluice.verbs.ConnectionEvent.Type.ADDR_RESOLVED;
import static io.sluice.verbs.ConnectionEvent.Type.ROUTE_RESOLVED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.verbs.Access;
import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ServiceType;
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

  /** How long an unlisted device has to show a sign that the verbs do not promise. */
  private static final Duration GRACE = Duration.ofMillis(250);

  private static final long PAUSE_NANOS = 100_000;

  final Subject subject;
  final Findings findings;
  final Host active;
  final Host passive;
  private final List<Host> hosts = new ArrayList<>();
  private final List<Memory> memories = new ArrayList<>();
  private final Arena arena = Arena.ofShared();
  private Listener listener;

  Rig(Subject subject) {
    this(subject, new Findings());
  }

  Rig(Subject subject, Findings findings) {
    this.findings = findings;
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

  /** Notes whether the device showed {@code trait}, and holds it to the manual's yes or no. */
  boolean found(Trait trait, boolean present) {
    findings.add(trait, present);
    assertThat(manualSays(trait, !present)).as("the manual is wrong in: %s", trait.row).isFalse();
    return present;
  }

  /** Waits to see whether the device has {@code trait}, of which {@code sign} is the proof. */
  boolean hasIf(Trait trait, BooleanSupplier sign) {
    return found(trait, comes(trait, true, sign));
  }

  /** The same, for a {@code sign} that proves that the device lacks it. */
  boolean hasUnless(Trait trait, BooleanSupplier sign) {
    return found(trait, !comes(trait, false, sign));
  }

  private boolean comes(Trait trait, boolean meaning, BooleanSupplier sign) {
    if (manualSays(trait, meaning)) {
      return within(PATIENCE, sign);
    }
    linger();
    return within(subject.column().isPresent() ? Duration.ZERO : GRACE, sign);
  }

  private boolean manualSays(Trait trait, boolean answer) {
    return subject
        .column()
        .map(heading -> DeviceTable.column(heading).get(trait.row))
        .filter(DeviceTable.cell(answer)::equals)
        .isPresent();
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

  /** Skips the case on a device that takes fewer buffers in a request. */
  Pair connectWithBuffers(int count) {
    assumeTrue(resolve().capabilities.maxBuffers() >= count, "the device takes too few buffers");
    return connect(spec -> spec.withMaxBuffers(count));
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
    if (!within(PATIENCE, condition)) {
      throw new AssertionError("Waited " + PATIENCE + " for " + awaited + ". Hosts: " + hosts);
    }
  }

  private boolean within(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start >= limit.toNanos()) {
        return false;
      }
      if (turn() == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
    return true;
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
