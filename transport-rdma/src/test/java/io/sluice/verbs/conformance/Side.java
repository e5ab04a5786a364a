package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.Access.REMOTE_READ;
import static io.sluice.verbs.Access.REMOTE_WRITE;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static io.sluice.verbs.conformance.Refusals.assertNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Access;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Device;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.Port;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** One end of a connection, with a domain and a completion queue of its own. */
final class Side {
  static final int DEPTH = 16;

  final Host host;
  final Endpoint endpoint;
  final Device device;
  final Capabilities capabilities;
  ProtectionDomain domain;
  CompletionQueue completions;
  QueuePair queuePair;

  Side(Host host, Endpoint endpoint) {
    this.host = host;
    this.endpoint = endpoint;
    device = endpoint.device();
    capabilities = device.capabilities();
    host.rig.findings.add(capabilities);
    domain = device.allocateDomain();
    completions =
        prefers(Feature.EXTENDED_POLL)
            ? device.createExtendedCompletionQueue(256)
            : device.createCompletionQueue(256);
  }

  QueuePairSpec spec() {
    QueuePairSpec spec = QueuePairSpec.of(completions, DEPTH, DEPTH);
    return prefers(Feature.EXTENDED_POST) ? spec.withExtendedPost() : spec;
  }

  private boolean prefers(Feature extended) {
    return host.rig.subject.prefersExtended() && device.capabilities().has(extended);
  }

  Side open() {
    return open(spec());
  }

  Side open(QueuePairSpec spec) {
    queuePair = endpoint.createQueuePair(domain, spec);
    return this;
  }

  boolean has(Feature feature) {
    return capabilities.has(feature);
  }

  boolean isIwarp() {
    return capabilities.linkLayer() == LinkLayer.IWARP;
  }

  /** Memory that the peer may read and write, which also suits a READ's sink on iWARP. */
  Memory memory(int bytes) {
    return memory(bytes, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ);
  }

  Memory memory(int bytes, Access... access) {
    return host.rig.allocate(domain, bytes, Set.of(access));
  }

  /** A batch of what {@code fill} queues. */
  static SendBatch batch(Consumer<SendBatch> fill) {
    SendBatch batch = new SendBatch(4, 4);
    fill.accept(batch);
    return batch;
  }

  void post(Consumer<SendBatch> fill) {
    post(batch(fill));
  }

  void post(SendBatch batch) {
    if (queuePair.post(batch) != batch.size()) {
      throw new AssertionError("The post was short.", queuePair.postFailure());
    }
  }

  void post(ReceiveBatch batch) {
    if (queuePair.post(batch) != batch.size()) {
      throw new AssertionError("The post was short.", queuePair.postFailure());
    }
  }

  /** Posts a receive into new memory. */
  Memory receive(long id, int bytes) {
    Memory memory = memory(bytes, LOCAL_WRITE);
    ReceiveBatch batch = new ReceiveBatch(1, 1);
    batch.receive(id).buffer(memory.region, 0, bytes);
    post(batch);
    return memory;
  }

  /** Posts a signalled SEND of new memory. */
  Memory send(long id, int bytes) {
    Memory memory = memory(bytes);
    post(batch -> batch.send(id).buffer(memory.region, 0, bytes).signalled());
    return memory;
  }

  /** Posts a signalled WRITE of all of {@code source}. */
  void write(long id, Memory source, long address, int key) {
    post(batch -> batch.write(id, address, key).buffer(source.region, 0, source.size).signalled());
  }

  /** Posts a signalled READ that fills {@code sink}. */
  void read(long id, Memory sink, long address, int key) {
    post(batch -> batch.read(id, address, key).buffer(sink.region, 0, sink.size).signalled());
  }

  /** The completions that are there now. */
  List<Done> poll(int limit) {
    List<Done> polled = new ArrayList<>();
    int count = completions.poll(completion -> polled.add(Done.copyOf(completion)), limit);
    assertThat(polled).hasSize(count).hasSizeLessThanOrEqualTo(limit);
    return polled;
  }

  Done next() {
    List<Done> polled = new ArrayList<>();
    host.rig.until("a completion", () -> polled.addAll(poll(1)));
    assertThat(polled.getFirst().queuePairNumber()).isEqualTo(queuePair.number());
    return polled.getFirst();
  }

  Done expect(long id, CompletionStatus status) {
    Done done = next();
    assertThat(done.status()).as("%s", done).isEqualTo(status);
    assertThat(done.id()).as("%s", done).isEqualTo(id);
    return done;
  }

  Done expect(long id, CompletionKind kind) {
    Done done = expect(id, SUCCESS);
    assertThat(done.kind()).isEqualTo(kind);
    return done;
  }

  ConnectionEvent expect(ConnectionEvent.Type type) {
    return host.expect(endpoint, type);
  }

  void expectNoCompletion() {
    host.rig.linger();
    assertThat(poll(DEPTH)).isEmpty();
  }

  void awaitState(QueuePairState state) {
    host.rig.until("the state " + state, () -> queuePair.state() == state);
  }

  /** Expects the peer to refuse request {@code id}, which ends the queue pair. */
  void expectFault(long id, CompletionStatus status) {
    if (isIwarp()) {
      // A SEND or WRITE completes once TCP has it, so only the lost connection tells.
      expect(DISCONNECTED);
    } else {
      expect(id, status);
      awaitState(QueuePairState.ERROR);
    }
  }

  void expectBadLocalBuffer(long id) {
    Done done = next();
    assertThat(done.id()).isEqualTo(id);
    // siw reports every failure to transmit alike, rxe flushes the request that failed, and erdma
    // calls a bad key an access error.
    assertThat(done.status())
        .isIn(
            CompletionStatus.LOC_PROT_ERR,
            CompletionStatus.LOC_QP_OP_ERR,
            CompletionStatus.WR_FLUSH_ERR,
            CompletionStatus.LOC_ACCESS_ERR);
    host.rig.found(Trait.LOCAL_FAULT_STATUS, done.status() == CompletionStatus.LOC_PROT_ERR);
  }

  /** Expects the one request that {@code fill} queues to be refused for want of {@code feature}. */
  void expectUnsupported(Feature feature, Consumer<SendBatch> fill) {
    assertThat(queuePair.post(batch(fill))).isZero();
    assertNames(feature, queuePair.postFailure());
    expectNoCompletion();
  }

  /** The row of the GID table that this end's route starts from. */
  Port.GidEntry gid() {
    Gid source = endpoint.path().orElseThrow().sourceGid();
    return port().gids().stream()
        .filter(entry -> entry.gid().equals(source))
        .max(Comparator.comparing(Port.GidEntry::type))
        .orElseThrow();
  }

  Port port() {
    return device.ports().stream().filter(Port::active).findFirst().orElseThrow();
  }

  AddressHandleAttributes routeTo(Side peer) {
    var global = new AddressHandleAttributes.GlobalRoute(peer.gid().gid(), gid().index(), 0, 64, 0);
    return new AddressHandleAttributes(port().number(), peer.port().lid(), 0, 0, 0, global);
  }
}
