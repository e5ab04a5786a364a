package io.sluice.transport.session;

import static java.util.Objects.requireNonNull;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.port.Slot;
import io.sluice.port.SlotMemory;
import io.sluice.port.SlotPort;
import io.sluice.port.VerbsPort;
import io.sluice.transport.Fault;
import io.sluice.transport.Limits;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Link;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.poller.Timer;
import io.sluice.transport.poller.TurnBudget;
import io.sluice.transport.stream.Multiplexer;
import io.sluice.transport.stream.StreamAcceptor;
import io.sluice.verbs.Access;
import io.sluice.verbs.Completion;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection between two Sluice nodes: the hellos, the proof of the secret, then a port, a link
 * and its streams, and the orderly close.
 */
public final class FramedSession extends Session implements SlotPort.Receiver, Link.Owner {
  private static final System.Logger LOG = System.getLogger("io.sluice.connection");

  /** So that a miscounted credit fails loudly. */
  private static final int NO_RNR_RETRIES = 0;

  /**
   * A round trip with a wide margin, and the most that a peer who has left can delay a shutdown.
   */
  private static final Duration FIRST_MESSAGE_WAIT = Duration.ofSeconds(1);

  private static final long NO_GRACE = Long.MAX_VALUE;

  private final Handshake handshake;
  private final StreamAcceptor acceptor;
  private final TurnBudget budget;
  private final Timer ticker;

  /** Goes on with the slots that a turn had no time for. */
  private final Signal reader =
      new Signal() {
        @Override
        protected void onSignal() {
          deliverArrivals();
          onBurstEnd();
        }
      };

  private DeviceResources.@Nullable Buffer proofSlots;
  private DeviceResources.@Nullable Buffer linkSlots;
  private @Nullable SlotPort port;
  private @Nullable Link link;
  private @Nullable Multiplexer streams;
  private @Nullable Object attachment;

  /** When the grace ends of a shutdown that came before the connection had opened. */
  private long graceEnd = NO_GRACE;

  /** Whether {@link #serve} is running or will follow, so that new work needs no signal. */
  private boolean serving;

  public FramedSession(
      Poller poller,
      Limits limits,
      @Nullable Secret secret,
      Observer observer,
      StreamAcceptor acceptor) {
    super(poller, limits, observer);
    handshake = new Handshake(limits, secret);
    this.acceptor = acceptor;
    budget = poller.budget();
    ticker = poller.newTimer(this::tick);
  }

  /** What the layer above keeps for this session, as on a selection key. Poller only. */
  public @Nullable Object attachment() {
    return attachment;
  }

  public void attach(Object state) {
    attachment = state;
  }

  /** Once open. */
  public Multiplexer streams() {
    return requireNonNull(streams);
  }

  private Link link() {
    return requireNonNull(link);
  }

  // The handshake.

  @Override
  void prepareConnect() {
    createQueues(() -> {}, () -> connect(handshake.local().encode(), NO_RNR_RETRIES));
  }

  @Override
  void prepareAccept(ConnectionEvent request) {
    handshake.answer(request.privateData());
    boolean trusted = !handshake.needsProof();
    createQueues(
        trusted ? this::allocateLinkSlots : this::allocateProofSlots,
        () -> {
          if (trusted) {
            startLink();
          } else {
            awaitProof();
          }
          answer(handshake.local().encode(), NO_RNR_RETRIES, request);
        });
  }

  private void createQueues(Runnable more, Runnable next) {
    createQueues(limits.depth() + 1, limits.depth() + 1, true, more, next);
  }

  @Override
  void onEstablished(ConnectionEvent event) {
    // The acceptor has no credit until the first message, so it waits for that instead.
    if (isInitiator()) {
      handshake.meet(event.privateData());
      setUp.step(this::allocateLinkSlots, this::speakFirst);
    }
  }

  private void speakFirst() {
    if (!tryStartLink()) {
      return;
    }
    if (handshake.needsProof()) {
      sendProof();
    } else {
      open();
    }
  }

  private void allocateProofSlots() {
    proofSlots = allocateSlots(Limits.MIN_SLOT_BYTES, 1);
  }

  private void allocateLinkSlots() {
    linkSlots = allocateSlots(handshake.slotBytes(), handshake.depth() + 1);
  }

  private DeviceResources.Buffer allocateSlots(int slotBytes, int count) {
    return queues().allocate(SlotMemory.bytesNeeded(slotBytes, count), Set.of(Access.LOCAL_WRITE));
  }

  /**
   * Gives a peer that has proved nothing one small slot each way. That is enough, since it sends
   * only its proof until it has ours. The port takes no shortcut, so the proof uses the receive up.
   */
  private void awaitProof() {
    DeviceResources.Buffer buffer = requireNonNull(proofSlots);
    SlotMemory slots = new SlotMemory(buffer.memory(), buffer.region(), Limits.MIN_SLOT_BYTES, 1);
    port = new VerbsPort(queues().queuePair(), slots, queues().idBase, this);
  }

  /** For a queue pair that is connected already, and so may have failed and refuse its receives. */
  private boolean tryStartLink() {
    try {
      startLink();
      return true;
    } catch (VerbsException refusal) {
      onRefused(refusal);
      return false;
    }
  }

  private void startLink() {
    int slotBytes = handshake.slotBytes();
    int depth = handshake.depth();
    DeviceResources.Buffer buffer = requireNonNull(linkSlots);
    SlotMemory slots = new SlotMemory(buffer.memory(), buffer.region(), slotBytes, depth + 1);
    port = SlotPort.open(queues().queuePair(), slots, queues().idBase, this);
    link = new Link(port, slotBytes, depth, isInitiator(), this, meters);
    streams =
        new Multiplexer(
            link,
            isInitiator(),
            handshake.local(),
            handshake.peer(),
            acceptor,
            meters,
            poller,
            this::onWork);
  }

  /** Queued before the connection opens, so that nothing a handler does can come first. */
  private void sendProof() {
    requireCredit(link());
    byte[] proof = handshake.proof(isInitiator());
    Slot slot = link().claim(proof.length);
    int at = slot.offset() + Link.HEADER_BYTES;
    slot.buffer().putBytes(at, proof);
    link().commit(slot, at + proof.length);
  }

  private static void requireCredit(Link link) {
    if (!link.canSend()) {
      throw TransportException.violation("gave no credit for the proof of the secret");
    }
  }

  private boolean isPeersProof(SegmentBuffer buffer, int offset, int length) {
    return length >= Secret.PROOF_BYTES
        && handshake.isPeersProof(buffer.getBytes(offset, Secret.PROOF_BYTES), isInitiator());
  }

  /** The initiator proves first, so that a stranger gets nothing to guess against. */
  private void onInitiatorsProof(SegmentBuffer buffer, int offset, int length) {
    if (!isPeersProof(buffer, offset + Link.HEADER_BYTES, length - Link.HEADER_BYTES)) {
      // Asking it to go lets the initiator tell a refusal from a crash.
      Link refusal =
          new Link(
              requireNonNull(port), Limits.MIN_SLOT_BYTES, handshake.depth(), false, this, meters);
      refusal.onEarlierSlot(buffer, offset, length);
      requireCredit(refusal);
      become(SessionState.REFUSING);
      refusal.send(Link.GOAWAY);
      refusal.flush();
      return;
    }
    setUp.step(
        this::allocateProvenSlots,
        () -> {
          if (tryStartLink()) {
            link().onEarlierSlot(buffer, offset, length);
            requireNonNull(proofSlots).registration().release();
            sendProof();
            open();
          }
        });
  }

  private void allocateProvenSlots() {
    try {
      allocateLinkSlots();
    } catch (RuntimeException | OutOfMemoryError e) {
      // It is too late for a refusal, which would have carried the cause to the peer.
      LOG.log(
          System.Logger.Level.WARNING,
          "A peer proved the secret, but got no slots. {0}",
          TransportException.from(e).getMessage());
      throw e;
    }
  }

  private void open() {
    ticker.start(Duration.ofMillis(handshake.tickMillis()));
    announceOpen();
    if (graceEnd != NO_GRACE) {
      shutdown(Duration.ofNanos(graceEnd - poller.clock().nanoTime()));
    }
    budget.spend(1);
  }

  // The way up.

  @Override
  void onMessageCompletion(Completion completion) {
    requireNonNull(port).onCompletion(completion);
  }

  @Override
  public boolean onSlot(SegmentBuffer buffer, int offset, int length) {
    if (!state().isBefore(SessionState.ABORTING)) {
      return true;
    }
    if (setUp.isBusy()) {
      return false;
    }
    boolean whole = true;
    serving = true;
    poller.beginSlot(observer);
    try {
      if (link != null) {
        whole = read(link, buffer, offset, length);
      } else if (state() == SessionState.CONNECTING) {
        onInitiatorsProof(buffer, offset, length);
      }
    } catch (Throwable thrown) {
      abort(thrown);
    }
    serving = false;
    poller.endSlot();
    if (!whole) {
      poller.raise(reader);
    }
    return whole;
  }

  private boolean read(Link from, SegmentBuffer buffer, int offset, int length) {
    if (state() == SessionState.CONNECTING && !handshake.needsProof() && !budget.isSpent()) {
      open();
    }
    boolean whole = !budget.isSpent() && from.onSlot(buffer, offset, length);
    // A sender that is running short would otherwise wait until its whole window was read.
    if (from.mustReturnCredits()) {
      flush();
    }
    return whole;
  }

  @Override
  public boolean onSlotWaiting(SegmentBuffer buffer, int offset, int length) {
    try {
      return link().onSlotWaiting(buffer, offset, length);
    } catch (TransportException violation) {
      abort(violation);
      return false;
    }
  }

  @Override
  public boolean onData(SegmentBuffer buffer, int offset, int length) {
    if (hasOpened()) {
      return streams().read(buffer, offset, length);
    }
    if (state() == SessionState.CONNECTING) {
      if (!isPeersProof(buffer, offset, length)) {
        throw Handshake.wrongSecret();
      }
      open();
    }
    return true;
  }

  @Override
  boolean deliverArrivals() {
    return port == null || port.resume();
  }

  // The way down.

  private void onWork() {
    if (!serving) {
      poller.raise(this);
    }
  }

  @Override
  void serve() {
    Link active = link;
    if (active == null) {
      return;
    }
    Multiplexer multiplexer = streams();
    serving = true;
    multiplexer.write();
    serving = false;
    if (state() != SessionState.OPEN) {
      advanceClose();
    }
    active.flush();
    boolean waiting = multiplexer.hasWork();
    active.meterCredits(waiting);
    if (waiting && active.canSend()) {
      poller.raise(this);
    }
  }

  /** Sends what the streams have written, without waiting for the end of the burst. Once open. */
  public void flush() {
    streams().finishSlot();
    link().flush();
  }

  /** Counts ticks rather than time, so that a pause of this process never condemns the peer. */
  private void tick() {
    streams().finishSlot();
    boolean quiet = link().isQuiet();
    if ((long) link().tick() * handshake.tickMillis() >= limits.peerTimeout().toMillis()) {
      fail(
          new TransportException(
              Fault.CONNECTION_LOST,
              "The peer was silent for "
                  + limits.peerTimeout().toMillis()
                  + " ms: it is frozen, dead or cut off. Check it, or raise peerTimeout."));
      return;
    }
    if (quiet && state().isBefore(SessionState.CLOSE_SENT) && link().canSend()) {
      link().send(Link.HEARTBEAT);
    }
    streams().trim();
    ticker.start(Duration.ofMillis(handshake.tickMillis()));
    poller.raise(this);
  }

  // The close.

  @Override
  public void shutdown(Duration grace) {
    if (grace.isPositive() && mayHaveCallsOnTheWay()) {
      long end =
          Timer.deadlineAfter(poller.clock().nanoTime(), TimeUnit.NANOSECONDS.convert(grace));
      graceEnd = Math.min(graceEnd, end);
      deadline.startWithin(grace);
      deadline.startWithin(FIRST_MESSAGE_WAIT);
    } else if (!hasOpened()) {
      fail(new TransportException(Fault.CLOSED, "The connection was closed before it opened."));
    } else if (!grace.isPositive()) {
      close(SessionState.CLOSING, "The connection was closed at this end.");
    } else if (state() == SessionState.OPEN) {
      become(SessionState.DRAINING);
      streams().drain();
      deadline.start(grace);
    } else if (state() == SessionState.DRAINING) {
      deadline.startWithin(grace);
    }
  }

  /** An initiator that needs no proof is open as soon as it is accepted, and before this end is. */
  private boolean mayHaveCallsOnTheWay() {
    return state() == SessionState.CONNECTING
        && !isInitiator()
        && link != null
        && !handshake.needsProof();
  }

  @Override
  public void onControl(int kind) {
    if (state() == SessionState.CONNECTING) {
      throw Handshake.wrongSecret();
    }
    if (hasOpened() && !isEnding()) {
      SessionState next = state().afterReceiving(kind, isInitiator());
      if (next.isEnding()) {
        stop(next, null);
      } else {
        close(next, "The peer closed the connection.");
      }
    }
  }

  /** Moves the orderly close on to {@code next}. Its first step ends the streams. */
  private void close(SessionState next, String why) {
    boolean first = state().isBefore(SessionState.CLOSING);
    if (state().isBefore(next)) {
      become(next);
      poller.raise(this);
    }
    if (first) {
      deadline.start(limits.closeTimeout());
      streams().end(new TransportException(Fault.CLOSED, why + " Connect again to go on."), true);
    }
  }

  private void advanceClose() {
    if (state() == SessionState.DRAINING && streams().isDrained() && transfersAreIdle()) {
      close(SessionState.CLOSING, "The connection was closed at this end.");
    }
    streams().finishSlot();
    if (state().owesClose() && !streams().hasWork() && link().canSend()) {
      link().send(state().closeMessage(isInitiator()));
      become(state().afterSendingClose());
      deadline.start(limits.closeTimeout());
    }
  }

  @Override
  void onCloseDeadline() {
    if (state() == SessionState.DRAINING) {
      reportCutOff();
      close(SessionState.CLOSING, "The connection was shut down, and its grace period ran out.");
    } else {
      fail(
          new TransportException(
              Fault.CONNECTION_LOST,
              "The peer did not answer a close within "
                  + limits.closeTimeout().toMillis()
                  + " ms, so its last messages may be lost. Check the peer."));
    }
  }

  private void reportCutOff() {
    List<String> unfinished = streams().unfinished();
    if (!transfersAreIdle()) {
      unfinished.add("transfers");
    }
    if (!unfinished.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The grace period of a shutdown ran out, and cut off work with {0}: {1}.",
          endpoint().peerAddress(),
          String.join(", ", unfinished));
    }
  }

  @Override
  void stopWrites() {
    if (link != null) {
      link.stop();
    }
  }

  @Override
  boolean mayEndQuietly() {
    return lastLiveState().isAgreed(isInitiator());
  }

  @Override
  void beforeFree() {
    ticker.cancel();
    if (streams != null) {
      streams.finishSlot();
    }
    if (port != null) {
      port.close();
    }
  }

  @Override
  void afterFree(TransportException cause) {
    if (streams != null) {
      streams.end(cause, false);
      streams.free();
    }
    meters.onCredits(0, 0, false);
    poller.forgetReader();
  }

  @Override
  boolean tellUsers() {
    return streams == null || streams.tellUsers();
  }
}
