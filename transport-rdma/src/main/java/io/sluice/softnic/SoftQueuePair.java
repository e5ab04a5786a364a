package io.sluice.softnic;

import static io.sluice.softnic.SoftCompletion.JUNK;

import io.sluice.port.SlotPort;
import io.sluice.port.VerbsPort;
import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.Operation;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.ServiceType;
import io.sluice.verbs.SharedReceiveQueue;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A queue pair: its states and its verbs. Its {@link RcTransport} does the work. */
final class SoftQueuePair extends SoftResource implements QueuePair, SlotPort.Shortcut {
  final SoftDomain domain;
  final QueuePairSpec spec;
  final SoftPostFailure failure;
  final @Nullable Datagrams datagrams;
  final int maxMessageBytes;
  private final int maxInlineBytes;
  private final int number;
  private final SoftCompletionQueue sendCompletions;
  private final SoftCompletionQueue receiveCompletions;
  private final @Nullable SoftSharedQueue shared;
  private final @Nullable SoftEndpoint endpoint;

  QueuePairState state = QueuePairState.RESET;
  QueuePairAttributes attributes = QueuePairAttributes.datagram(1, 0);
  SoftReceiveQueue receives;
  RcTransport transport;

  SoftQueuePair(
      SoftDomain domain, ServiceType type, QueuePairSpec spec, @Nullable SoftEndpoint endpoint) {
    super(domain.fabric, "queue pair");
    this.domain = domain;
    this.spec = spec;
    this.endpoint = endpoint;
    if (spec.extendedPost()) {
      require(Feature.EXTENDED_POST);
    }
    Capabilities limits = fabric.device.capabilities();
    fabric.device.checkDepth("send depth", spec.sendDepth());
    fabric.device.checkDepth("receive depth", spec.receiveDepth());
    SoftFabric.inRange("number of buffers", spec.maxBuffers(), 0, limits.maxBuffers());
    SoftFabric.inRange("inline size", spec.inlineBytes(), 0, Integer.MAX_VALUE);
    maxInlineBytes = fabric.device.model.inlineGrant.applyAsInt(spec.inlineBytes());
    maxMessageBytes = limits.maxMessageBytes();
    sendCompletions = fabric.own(SoftCompletionQueue.class, spec.sendCompletions());
    receiveCompletions = fabric.own(SoftCompletionQueue.class, spec.receiveCompletions());
    SharedReceiveQueue wanted = spec.sharedReceives();
    shared = wanted == null ? null : fabric.own(SoftSharedQueue.class, wanted);
    failure = new SoftPostFailure(fabric);
    number = fabric.device.takeNumber();
    receives = emptyReceives();
    transport = new RcTransport(this);
    datagrams = type == ServiceType.DATAGRAM ? new Datagrams(this) : null;
    open(domain, sendCompletions, receiveCompletions);
    if (shared != null) {
      open(shared);
    }
    if (endpoint != null) {
      open(endpoint);
    }
  }

  private SoftReceiveQueue emptyReceives() {
    return shared != null
        ? shared.receives
        : new SoftReceiveQueue(domain, spec.receiveDepth(), spec.maxBuffers());
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int maxInlineBytes() {
    return maxInlineBytes;
  }

  @Override
  public int post(SendBatch batch) {
    if (fabric.simulator != null) {
      synchronized (fabric.lock) {
        int posted = postSends(batch);
        fabric.settle();
        return posted;
      }
    }
    return postSends(batch);
  }

  private int postSends(SendBatch batch) {
    if (state != QueuePairState.READY_TO_SEND && !flushesPosts()) {
      return refuse("The queue pair is not ready to send. Connect it first.");
    }
    return transport.requester.post(batch);
  }

  @Override
  public int post(ReceiveBatch batch) {
    if (fabric.simulator != null) {
      synchronized (fabric.lock) {
        return postReceives(batch);
      }
    }
    return postReceives(batch);
  }

  private int postReceives(ReceiveBatch batch) {
    if (shared != null) {
      return refuse("The queue pair takes its receives from a shared queue. Post them there.");
    }
    if (state == QueuePairState.RESET || (state == QueuePairState.ERROR && !flushesPosts())) {
      return refuse("The queue pair is in RESET. Move it to INIT first.");
    }
    int posted = receives.post(batch, number, failure);
    if (state == QueuePairState.ERROR) {
      flushReceives();
    }
    return posted;
  }

  private boolean flushesPosts() {
    return state == QueuePairState.ERROR
        && !isClosed()
        && fabric.device.model.postAfterFailure == null;
  }

  private int refuse(String why) {
    NicModel.Errno errno = fabric.device.model.postAfterFailure;
    if (isClosed()) {
      failure.invalid("The queue pair is closed. Make a new one.");
    } else if (state == QueuePairState.ERROR && errno != null) {
      failure.set(errno.reason, errno.message);
    } else {
      failure.invalid(why);
    }
    return 0;
  }

  @Override
  public VerbsException postFailure() {
    return failure.exception();
  }

  @Override
  public SlotPort shortcut(VerbsPort verbs, SlotPort.Receiver receiver) {
    if (!fabric.wire.isPolled()) {
      return verbs;
    }
    transport.port = new WirePort(this, verbs, receiver);
    return transport.port;
  }

  /** Reports finished work: a send if {@code send}, or else a receive. */
  void complete(
      boolean send,
      QueueOccupancy places,
      int count,
      long id,
      int bits,
      int length,
      int value,
      int source) {
    SoftCompletionQueue queue = send ? sendCompletions : receiveCompletions;
    Simulator simulator = fabric.simulator;
    if (simulator != null && simulator.defers(send)) {
      simulator.defer(
          send,
          () -> {
            if (!isClosed()) {
              queue.add(places, count, id, number, bits, length, value, source);
            }
          });
    } else {
      queue.add(places, count, id, number, bits, length, value, source);
    }
  }

  void completeFailed(
      boolean send, QueueOccupancy places, int count, QueueEntry work, CompletionStatus status) {
    if (!isClosed()) {
      int bits = SoftCompletion.failure(status, send);
      int vendorError = status == work.failure ? work.vendorError : 0;
      complete(send, places, count, work.id, bits, JUNK, vendorError, JUNK);
    }
  }

  void failReceive(QueueEntry receive, CompletionStatus status) {
    completeFailed(false, receives.places, 1, receive, status);
  }

  boolean completesOn(SoftCompletionQueue queue) {
    return sendCompletions == queue || receiveCompletions == queue;
  }

  /** Moves to ERROR and flushes all work. */
  void fail() {
    if (state == QueuePairState.ERROR) {
      return;
    }
    state = QueuePairState.ERROR;
    transport.fail();
    if (shared == null) {
      flushReceives();
    } else {
      fabric.raise(this, AsyncEvent.Type.QP_LAST_WQE_REACHED);
    }
    if (endpoint != null) {
      endpoint.connection.onQueuePairFailed();
    }
  }

  /**
   * Fails for a slot that had no work request, so a receive reports {@code status} in its stead.
   */
  void fail(CompletionStatus status) {
    QueueEntry receive = receives.take();
    if (receive != null) {
      failReceive(receive, status);
    }
    fail();
  }

  private void flushReceives() {
    for (QueueEntry receive = receives.take(); receive != null; receive = receives.take()) {
      failReceive(receive, CompletionStatus.WR_FLUSH_ERR);
    }
  }

  @Override
  public QueuePairState state() {
    return call(Verb.QUERY, () -> state);
  }

  @Override
  public QueuePairAttributes attributes() {
    return call(Verb.QUERY, () -> attributes);
  }

  @Override
  public void modify(QueuePairState next, QueuePairAttributes wanted) {
    run(
        Verb.MODIFY_QUEUE_PAIR,
        () -> {
          switch (next) {
            case ERROR -> fail();
            case RESET -> reset();
            default -> ManualConnection.step(this, next, wanted);
          }
        });
  }

  private void reset() {
    transport.abandon();
    state = QueuePairState.RESET;
    receives = emptyReceives();
    transport = new RcTransport(this);
  }

  @Override
  public Placement placement(Operation operation) {
    checkOpen();
    return Placement.NONE;
  }

  @Override
  public void attachMulticast(Gid group, int lid) {
    run(Verb.JOIN_MULTICAST, () -> multicast().attach(group));
  }

  @Override
  public void detachMulticast(Gid group, int lid) {
    run(Verb.LEAVE_MULTICAST, () -> multicast().detach(group));
  }

  Datagrams multicast() {
    require(Feature.MULTICAST);
    if (datagrams == null) {
      throw SoftFabric.invalid(
          "Only a datagram queue pair can be in a group. Make one of that type.");
    }
    return datagrams;
  }

  @Override
  boolean reaches(MemorySegment memory) {
    return transport.reaches(memory) || (shared == null && receives.reaches(memory));
  }

  @Override
  void release() {
    transport.abandon();
    state = QueuePairState.ERROR;
    if (datagrams != null) {
      datagrams.close();
    }
    fabric.device.returnNumber(number);
  }
}
