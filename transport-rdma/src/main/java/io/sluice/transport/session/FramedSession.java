package io.sluice.transport.session;

import static java.util.Objects.requireNonNull;

import io.sluice.transport.Fault;
import io.sluice.transport.Limits;
import io.sluice.transport.Meter;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Farewell;
import io.sluice.transport.link.Hello;
import io.sluice.transport.link.Link;
import io.sluice.transport.link.Slots;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Timer;
import io.sluice.transport.stream.Multiplexer;
import io.sluice.transport.stream.StreamAcceptor;
import io.sluice.verbs.Access;
import io.sluice.verbs.Completion;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection between two Sluice nodes: the hellos, the proof of the secret, then a link and its
 * streams.
 */
public final class FramedSession extends Session implements Link.Receiver {
  private static final int TICKS_PER_TIMEOUT = 10;

  private enum Phase {
    HANDSHAKE,
    OPEN,
    DRAINING,
    CLOSING
  }

  private final @Nullable Secret secret;
  private final StreamAcceptor acceptor;
  private final Hello local;
  private final Timer ticker;
  private Hello peer;
  private Phase phase = Phase.HANDSHAKE;
  private boolean initiator;
  private boolean servicing;
  private boolean repliedEarly;
  private @Nullable Link link;
  private @Nullable Multiplexer streams;

  public FramedSession(
      Poller poller,
      Limits limits,
      @Nullable Secret secret,
      Observer observer,
      StreamAcceptor acceptor) {
    super(poller, limits, observer);
    this.secret = secret;
    this.acceptor = acceptor;
    local = secret == null ? Hello.of(limits, 0, 0, 0) : secret.challenge(limits);
    peer = local;
    ticker = poller.newTimer(this::tick);
  }

  /** Once open. */
  public Multiplexer streams() {
    return requireNonNull(streams);
  }

  /** Posts what the streams have written, without waiting for the end of the turn. Once open. */
  public void postNow() {
    if (isEnding()) {
      return;
    }
    try {
      streams().finishSlot();
      link().flush();
    } catch (RuntimeException e) {
      fail(TransportException.from(e));
    }
  }

  private Link link() {
    return requireNonNull(link);
  }

  @Override
  ConnectParameters prepareConnect() {
    initiator = true;
    createQueues(limits.depth() + 1, limits.depth() + 1, true);
    // With no RNR retries, a miscounted credit fails loudly.
    return parameters(local.encode(), 0, null);
  }

  @Override
  ConnectParameters prepareAccept(ConnectionEvent request) {
    meet(request.privateData());
    createQueues(limits.depth() + 1, limits.depth() + 1, true);
    startLink();
    return parameters(local.encode(), 0, request);
  }

  @Override
  void onEstablished(ConnectionEvent event) {
    // The acceptor has no credit until the first message, so it waits for that instead.
    if (initiator) {
      meet(event.privateData());
      startLink();
      if (secret == null) {
        open();
      } else {
        sendProof();
      }
    }
  }

  private void meet(byte[] privateData) {
    peer = Hello.decode(privateData);
    if (peer.needsSecret() != local.needsSecret()) {
      throw new TransportException(
          Fault.UNAUTHORIZED,
          "Only one end has a shared secret. Give both the same one in their settings.");
    }
  }

  private void startLink() {
    int slotBytes = Math.min(local.slotBytes(), peer.slotBytes());
    int depth = Math.min(local.depth(), peer.depth());
    DeviceResources.Buffer buffer =
        queues().allocate(Slots.bytesNeeded(slotBytes, depth), Set.of(Access.LOCAL_WRITE));
    Slots slots = new Slots(buffer.memory(), buffer.region(), slotBytes, depth);
    link = new Link(queues().queuePair, slots, queues().idBase, initiator, this, meters);
    streams = new Multiplexer(link, initiator, local, peer, acceptor, meters, this::onWork);
  }

  private void open() {
    phase = Phase.OPEN;
    ticker.start(Duration.ofMillis(tickMillis()));
    announceOpen();
  }

  private void onWork() {
    if (!servicing) {
      poller.raise(this);
    }
  }

  @Override
  void onMessageCompletion(Completion completion) {
    if (phase == Phase.HANDSHAKE && secret == null) {
      open();
    }
    Link active = link();
    active.onCompletion(completion);
    // The first reply of a burst is most likely its only one, so it does not wait for the turn's
    // end.
    boolean replyNow = !repliedEarly && streams().holdsOnlyAReply();
    repliedEarly |= replyNow;
    // A sender that is running short would otherwise wait until its whole window was read.
    if ((replyNow || active.mustReturnCredits()) && !isEnding()) {
      streams().finishSlot();
      active.flush();
    }
  }

  @Override
  public void onMessage(MemorySegment memory, long offset, int length) {
    if (phase != Phase.HANDSHAKE) {
      streams().onMessage(memory, offset, length);
    } else if (!isEnding()) {
      checkProof(
          memory
              .asSlice(offset, Math.min(length, Secret.PROOF_BYTES))
              .toArray(ValueLayout.JAVA_BYTE));
    }
  }

  private void checkProof(byte[] claimed) {
    if (link().farewell().begun()) {
      return;
    }
    if (!requireNonNull(secret).isProof(claimed, !initiator, peer, local)) {
      if (initiator) {
        throw wrongSecret();
      }
      // Closing in order lets the initiator tell a refusal from a crash.
      link().farewell().begin();
      return;
    }
    // The initiator proves first, so that a stranger gets nothing to guess against.
    if (!initiator) {
      sendProof();
    }
    open();
  }

  private static TransportException wrongSecret() {
    return new TransportException(
        Fault.UNAUTHORIZED,
        "The two ends have different shared secrets. Give both the same one in their settings.");
  }

  @Override
  void service() {
    Link active = link;
    if (active == null) {
      return;
    }
    Multiplexer multiplexer = streams();
    repliedEarly = false;
    servicing = true;
    multiplexer.service();
    servicing = false;
    if (phase != Phase.OPEN || active.farewell().peerIsClosing()) {
      advanceClose(active.farewell());
    }
    active.flush();
    active.requireIntact();
    boolean waiting = multiplexer.hasWork();
    active.meterCredits(waiting);
    if (waiting && active.canSend()) {
      poller.raise(this);
    }
  }

  /** Queued before the connection opens, so that nothing a handler does can come first. */
  private void sendProof() {
    Link active = link();
    if (!active.canSend()) {
      throw TransportException.violation("gave no credit for the proof of the secret");
    }
    byte[] proof = requireNonNull(secret).proof(initiator, local, peer);
    MemorySegment.copy(
        proof, 0, active.memory(), ValueLayout.JAVA_BYTE, active.nextOffset(), proof.length);
    active.send(proof.length);
  }

  private void advanceClose(Farewell farewell) {
    if (phase == Phase.HANDSHAKE) {
      if (farewell.peerIsClosing()) {
        fail(wrongSecret());
      }
      return;
    }
    if (farewell.peerIsClosing()) {
      close("The peer closed the connection.");
    } else if (phase == Phase.DRAINING && streams().isDrained() && transfersAreIdle()) {
      close("The connection was closed at this end.");
    }
    if (phase == Phase.CLOSING && !farewell.begun() && !streams().hasWork()) {
      streams().finishSlot();
      farewell.begin();
      deadline.start(limits.closeTimeout());
    }
    if (farewell.isOver()) {
      finish();
    }
  }

  @Override
  public void shutdown(Duration grace) {
    if (isEnding()) {
      return;
    }
    if (phase == Phase.HANDSHAKE) {
      fail(new TransportException(Fault.CLOSED, "The connection was closed before it opened."));
    } else if (!grace.isPositive()) {
      close("The connection was closed at this end.");
    } else if (phase == Phase.OPEN) {
      phase = Phase.DRAINING;
      streams().drain();
      deadline.start(grace);
    }
  }

  private void close(String why) {
    if (phase != Phase.CLOSING) {
      phase = Phase.CLOSING;
      deadline.start(limits.closeTimeout());
      streams().end(new TransportException(Fault.CLOSED, why + " Connect again to go on."), true);
      poller.raise(this);
    }
  }

  @Override
  void onCloseDeadline() {
    if (phase == Phase.DRAINING) {
      close("The connection was shut down, and its grace period ran out.");
    } else {
      fail(
          new TransportException(
              Fault.CONNECTION_LOST,
              "The peer did not answer a close within "
                  + limits.closeTimeout().toMillis()
                  + " ms, so its last messages may be lost. Check the peer."));
    }
  }

  private int tickMillis() {
    return Math.min(local.peerTimeoutMillis(), peer.peerTimeoutMillis()) / TICKS_PER_TIMEOUT;
  }

  /** Counts ticks rather than time, so that a pause of this process never condemns the peer. */
  private void tick() {
    if ((long) link().tick() * tickMillis() >= local.peerTimeoutMillis()) {
      fail(
          new TransportException(
              Fault.CONNECTION_LOST,
              "The peer was silent for "
                  + local.peerTimeoutMillis()
                  + " ms: it is frozen, dead or cut off. Check it, or raise peerTimeout."));
      return;
    }
    streams().trim();
    ticker.start(Duration.ofMillis(tickMillis()));
    poller.raise(this);
  }

  @Override
  boolean mayEndQuietly() {
    return link().farewell().isAgreed();
  }

  @Override
  void afterFree(TransportException cause) {
    ticker.cancel();
    if (streams != null) {
      streams.end(cause, false);
      streams.free();
    }
    meters.stalled(Meter.NO_PEER_CREDIT_NANOS, false);
    meters.stalled(Meter.NO_CQ_CREDIT_NANOS, false);
    meters.set(Meter.PEER_CREDITS, 0);
    meters.set(Meter.CQ_CREDITS, 0);
  }
}
