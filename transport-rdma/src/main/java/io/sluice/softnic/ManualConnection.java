package io.sluice.softnic;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireViolation;
import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairState;

/**
 * Takes a queue pair from RESET to READY_TO_SEND without the connection manager, and then handles
 * its circuit's packets.
 */
final class ManualConnection implements PacketHandler {
  private final SoftQueuePair queuePair;
  private final RcTransport transport;

  private ManualConnection(SoftQueuePair queuePair) {
    this.queuePair = queuePair;
    transport = queuePair.transport;
  }

  /** Takes one step, with the attributes that belong to that step. */
  static void step(SoftQueuePair queuePair, QueuePairState next, QueuePairAttributes wanted) {
    Simulator simulator = queuePair.fabric.subnet(Feature.MANUAL_CONNECTION);
    QueuePairState now = queuePair.state;
    boolean allowed =
        switch (next) {
          case INIT -> now == QueuePairState.RESET || now == next;
          case READY_TO_RECEIVE -> now == QueuePairState.INIT;
          case READY_TO_SEND -> now == QueuePairState.READY_TO_RECEIVE || now == next;
          default -> false;
        };
    if (!allowed) {
      throw SoftFabric.invalid(
          ("A queue pair cannot go from %s to %s. The way is RESET, INIT, READY_TO_RECEIVE,"
                  + " READY_TO_SEND.")
              .formatted(now, next));
    }
    check(queuePair.fabric.device, wanted);
    QueuePairAttributes old = queuePair.attributes;
    QueuePairAttributes local = next == QueuePairState.INIT ? wanted : old;
    QueuePairAttributes in = next == QueuePairState.READY_TO_RECEIVE ? wanted : old;
    QueuePairAttributes out = next == QueuePairState.READY_TO_SEND ? wanted : old;
    if (next == QueuePairState.READY_TO_RECEIVE && queuePair.datagrams == null) {
      Gid peer = SoftDevice.destination(wanted.route());
      PacketHandler handler = new ManualConnection(queuePair);
      queuePair.transport.own(
          simulator.pair(queuePair.number(), peer, wanted.peerNumber(), handler));
    }
    queuePair.attributes =
        new QueuePairAttributes(
            local.port(),
            local.partitionKeyIndex(),
            local.queueKey(),
            local.access(),
            in.route(),
            in.pathMtuBytes(),
            in.peerNumber(),
            in.receiveSequence(),
            out.sendSequence(),
            in.responderResources(),
            out.initiatorDepth(),
            in.minRnrTimer(),
            out.timeout(),
            out.retryCount(),
            out.rnrRetryCount());
    queuePair.state = next;
    queuePair.transport.configure(queuePair.attributes);
  }

  private static void check(SoftDevice device, QueuePairAttributes wanted) {
    SoftFabric.inRange("port", wanted.port(), 1, 1);
    SoftFabric.inRange("partition key index", wanted.partitionKeyIndex(), 0, 0);
    device.checkReads(wanted.responderResources(), wanted.initiatorDepth());
    SoftFabric.inRange("time-out code", wanted.timeout(), 0, 31);
    SoftFabric.inRange("retry count", wanted.retryCount(), 0, 7);
    SoftFabric.inRange("RNR retry count", wanted.rnrRetryCount(), 0, 7);
  }

  @Override
  public void onPacket(SegmentBuffer buffer, int offset, int length) {
    try {
      transport.onPacket(Packet.header(buffer, offset, length), buffer, offset, length);
    } catch (WireViolation violation) {
      onEnd(Ending.VIOLATION, violation.explanation());
    }
  }

  @Override
  public void onBurstEnd() {
    transport.onBurstEnd();
  }

  @Override
  public void onEnd(Ending ending, String explanation) {
    queuePair.fabric.raise(queuePair, AsyncEvent.Type.QP_FATAL);
    queuePair.fail();
  }

  @Override
  public void step() {
    transport.turn(true);
  }

  @Override
  public long patienceNanos() {
    return transport.patienceNanos();
  }

  @Override
  public void onSilence() {
    transport.requester.onSilence();
  }
}
