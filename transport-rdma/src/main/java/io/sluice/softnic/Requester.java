package io.sluice.softnic;

import static java.util.Objects.requireNonNull;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.WireTimers;
import io.sluice.softnic.wire.WireViolation;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.agrona.BitUtil;

/** The send queue: cuts requests into packets, and completes them in order as the peer answers. */
final class Requester {
  private static final int INFINITE_RNR_RETRY = 7;

  /** Well within the 16 bits in which the peer counts what it has done. */
  private static final int MAX_UNANSWERED = 1 << 14;

  private static final long RNR_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long ENDLESS_RNR_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final SoftQueuePair queuePair;
  private final RcTransport transport;
  private final SendEntry[] ring;
  private final QueueOccupancy places;
  private final WireTimers.Task rnrDelay;

  // Counts of requests, which may wrap: completed <= sent <= posted.
  private int posted;
  private int sent;
  private int completed;

  // The one sequence that the peer acknowledges, of requests and of a port's slots: done <= issued.
  private int issued;
  private int done;

  /** Completed requests whose places the next completion frees. */
  private int unsignalled;

  private int sentBytes;
  private int fetchedBytes;
  private int fetchesInFlight;
  private int maxFetches = 1;
  private int rnrRetries;
  private int rnrRetriesSpent;
  private int rnrRetriedRequest;
  private int resendFlag;
  private boolean paused;
  private boolean awaitsInitiator;
  private boolean peerGone;
  private boolean dead;

  Requester(SoftQueuePair queuePair, RcTransport transport) {
    this.queuePair = queuePair;
    this.transport = transport;
    QueuePairSpec spec = queuePair.spec;
    places = new QueueOccupancy(spec.sendDepth());
    ring = new SendEntry[BitUtil.findNextPositivePowerOfTwo(Math.max(spec.sendDepth(), 1))];
    Arrays.setAll(ring, _ -> new SendEntry(spec.maxBuffers(), queuePair.maxInlineBytes()));
    rnrDelay = queuePair.fabric.wire.timers().timer(this::resume);
  }

  void configure(QueuePairAttributes attributes) {
    // With a depth of 0 a READ is still sent, so that the peer refuses it and it does not hang.
    maxFetches = Math.max(1, attributes.initiatorDepth());
    rnrRetries = attributes.rnrRetryCount();
  }

  private SendEntry at(int count) {
    return ring[count & (ring.length - 1)];
  }

  int post(SendBatch batch) {
    int first = posted;
    int count = 0;
    while (count < batch.size() && enqueue(batch.get(count))) {
      count++;
    }
    if (dead) {
      fail();
      return count;
    }
    transmit();
    transport.flush();
    // Inline data that went straight into the circuit, and can never be resent, needs no copy.
    int next = rnrRetries > 0 || sent - first < 0 ? first : sent;
    for (; next != posted; next++) {
      at(next).storeInline();
    }
    return count;
  }

  private boolean enqueue(SendRequest request) {
    if (!SendRules.allow(queuePair, request)) {
      return false;
    }
    if (places.isFull()) {
      return queuePair.failure.full(
          "The send queue is full. Poll the completion of a signalled request, or make it deeper.");
    }
    Simulator simulator = queuePair.fabric.simulator;
    if (simulator != null && !queuePair.failure.survives(Verb.POST_SEND)) {
      return false;
    }
    SendEntry work = at(posted);
    work.loadSend(request);
    if (work.type == SendEntry.BIND && !prepareBinding(work, request.binding())) {
      return false;
    }
    if (queuePair.datagrams != null) {
      work.type = SendEntry.DATAGRAM;
      work.destination = ((SoftAddressHandle) requireNonNull(request.destination())).destination;
      work.destinationNumber = request.destinationNumber();
      work.key = request.queueKey();
    }
    if (simulator != null) {
      work.submit(simulator, queuePair.number(), request);
    }
    places.take();
    posted++;
    return true;
  }

  private boolean prepareBinding(SendEntry work, SendRequest.Binding binding) {
    try {
      work.binding =
          ((SoftWindow) binding.window())
              .prepare(binding, (SoftRegion) binding.region(), queuePair);
      return true;
    } catch (VerbsException outOfKeys) {
      return queuePair.failure.failed(outOfKeys);
    }
  }

  /** Whether a packet can be sent now without a work request, since none is ahead of it. */
  boolean isClear() {
    return sent == posted && !dead && issued - done < MAX_UNANSWERED;
  }

  /** Counts a packet that a port sent without a work request. */
  void onSentDirectly() {
    issued++;
  }

  /** Sends as much as the circuit and the rules of order allow. */
  void transmit() {
    while (sent != posted && !paused) {
      SendEntry work = at(sent);
      if (work.failure == null && !(work.fenced && fetchesInFlight > 0) && start(work)) {
        sent++;
        if (work.type < 0) {
          completeLocal();
        } else {
          work.sequence = issued++;
        }
      } else {
        completeLocal();
        return;
      }
    }
  }

  /** Returns whether all of the work has now left. */
  private boolean start(SendEntry work) {
    if (work.type < 0) {
      return runLocal(work);
    }
    if (peerGone) {
      work.failure = CompletionStatus.RETRY_EXC_ERR;
      return false;
    }
    return !awaitsInitiator && (work.fetches() ? sendFetch(work) : sendData(work));
  }

  private boolean runLocal(SendEntry work) {
    if (work.type == SendEntry.BIND) {
      Grant binding = requireNonNull(work.binding);
      boolean bound = requireNonNull(binding.window).bind(binding, queuePair.domain);
      work.failure = bound ? null : CompletionStatus.MW_BIND_ERR;
    } else if (work.type == SendEntry.INVALIDATE) {
      boolean revoked = SoftWindow.invalidate(queuePair.domain, work.key);
      work.failure = revoked ? null : CompletionStatus.LOC_QP_OP_ERR;
    } else if (work.type == SendEntry.DATAGRAM) {
      work.failure = requireNonNull(queuePair.datagrams).send(work);
    }
    work.type = SendEntry.DONE;
    return work.failure == null;
  }

  private boolean sendData(SendEntry work) {
    boolean write = work.type == Packet.WRITE;
    int headerBytes = write ? Packet.TARGET_BYTES : Packet.HEADER_BYTES;
    while (true) {
      int remaining = work.bytes - sentBytes;
      int part = Math.min(remaining, Circuit.MAX_PAYLOAD_BYTES);
      int offset = transport.claim(headerBytes + part);
      if (offset < 0) {
        return false;
      }
      SegmentBuffer packet = transport.outbound();
      if (!work.gather(
          queuePair.domain, sentBytes, packet.segment(), (long) offset + headerBytes, part)) {
        work.failure = CompletionStatus.LOC_PROT_ERR;
        return false;
      }
      if (write) {
        putTarget(packet, offset, work.address + sentBytes, work.key, remaining);
      }
      if (part == remaining) {
        // No reply is likely to follow a WRITE, and a filling queue cannot wait for one.
        boolean urgent = (write && work.signalled) || places.isHalfFull();
        commit(offset, work, work.flags | Packet.LAST | (urgent ? Packet.URGENT : 0));
        sentBytes = 0;
        return true;
      }
      commit(offset, work, 0);
      sentBytes += part;
    }
  }

  private boolean sendFetch(SendEntry work) {
    boolean read = work.type == Packet.READ;
    int offset =
        fetchesInFlight == maxFetches
            ? -1
            : transport.claim(read ? Packet.TARGET_BYTES : Packet.ATOMIC_BYTES);
    if (offset < 0) {
      return false;
    }
    SegmentBuffer packet = transport.outbound();
    putTarget(packet, offset, work.address, work.key, work.bytes);
    if (!read) {
      packet.putLong(offset + Packet.OPERAND, work.operand);
      packet.putLong(offset + Packet.SWAP, work.swap);
    }
    commit(offset, work, Packet.LAST);
    fetchesInFlight++;
    return true;
  }

  private static void putTarget(
      SegmentBuffer packet, int offset, long address, int key, int remaining) {
    packet.putLong(offset + Packet.ADDRESS, address);
    packet.putInt(offset + Packet.KEY, key);
    packet.putInt(offset + Packet.REMAINING, remaining);
  }

  private void commit(int offset, SendEntry work, int flags) {
    transport.commit(offset, work.type, flags | resendFlag, work.value);
    resendFlag = 0;
  }

  /** The peer has finished this many of our requests, counted in 16 bits. */
  void onDone(int count) {
    int news = (count - done) & 0xffff;
    if (completed == sent && news <= issued - done) {
      done += news;
      return;
    }
    for (; news > 0 && !dead; news--) {
      if (done == issued || (isWorkOldest() && at(completed).fetches())) {
        throw new WireViolation("an acknowledgement of work that it had not done");
      }
      if (isWorkOldest()) {
        completeOldest();
      } else {
        done++;
      }
    }
  }

  /** Whether the oldest request that is not done is a work request, rather than a port's slot. */
  private boolean isWorkOldest() {
    return completed != sent && at(completed).sequence == done;
  }

  void onResponse(long header, SegmentBuffer packet, int offset, int length) {
    if (dead) {
      return;
    }
    SendEntry work = at(completed);
    boolean last = (Packet.flags(header) & Packet.LAST) != 0;
    int remaining = work.bytes - fetchedBytes;
    if (!isWorkOldest() || !work.fetches() || (last ? length != remaining : length > remaining)) {
      throw new WireViolation("a response that matches no READ or atomic");
    }
    int rights =
        queuePair.fabric.device.iwarp
            ? Rights.LOCAL_WRITE | Rights.REMOTE_WRITE
            : Rights.LOCAL_WRITE;
    if (!work.copy(queuePair.domain, rights, fetchedBytes, packet.segment(), offset, length)) {
      failOldest(CompletionStatus.LOC_PROT_ERR);
      return;
    }
    fetchedBytes += length;
    if (last) {
      fetchedBytes = 0;
      fetchesInFlight--;
      completeOldest();
      if (sent != posted) {
        transport.wake();
      }
    }
  }

  void onRefusal(int code) {
    CompletionStatus status = Responder.refusal(code);
    if (dead) {
      return;
    }
    if (!isAwaitingPeer()) {
      throw new WireViolation("a refusal of work that was never sent");
    }
    // A port keeps no copy of what it sent, so a queue pair that has one cannot resend.
    if (status == CompletionStatus.RNR_RETRY_EXC_ERR && transport.port == null && mayRetry()) {
      issued = done;
      sent = completed;
      sentBytes = 0;
      fetchedBytes = 0;
      fetchesInFlight = 0;
      resendFlag = Packet.RESENT;
      paused = true;
      rnrDelay.start(rnrRetries == INFINITE_RNR_RETRY ? ENDLESS_RNR_DELAY_NANOS : RNR_DELAY_NANOS);
    } else {
      failUnanswered(status);
    }
  }

  private void failUnanswered(CompletionStatus status) {
    if (done == issued || isWorkOldest()) {
      failOldest(status);
    } else {
      queuePair.fail(status);
    }
  }

  private boolean mayRetry() {
    if (rnrRetriedRequest != completed) {
      rnrRetriedRequest = completed;
      rnrRetriesSpent = 0;
    }
    return rnrRetries == INFINITE_RNR_RETRY || rnrRetriesSpent++ < rnrRetries;
  }

  private void resume() {
    paused = false;
    transmit();
    transport.flush();
  }

  /** Holds all sends until the peer's first, as an iWARP acceptor must. */
  void awaitInitiator() {
    awaitsInitiator = true;
  }

  void onPeerSpoke() {
    if (awaitsInitiator) {
      awaitsInitiator = false;
      transport.wake();
    }
  }

  private boolean isAwaitingPeer() {
    return done != issued || sentBytes > 0;
  }

  /** Packets were lost, so whatever awaits an answer has run out of retries. */
  void onSilence() {
    if (!dead && isAwaitingPeer()) {
      failUnanswered(CompletionStatus.RETRY_EXC_ERR);
    }
  }

  /** Nothing will ever be answered again. */
  void onPeerGone() {
    peerGone = true;
    if (completed != sent || sentBytes > 0) {
      onSilence();
    }
    transmit();
  }

  private void completeOldest() {
    done++;
    succeed();
    if (completed != posted) {
      completeLocal();
    }
  }

  private void succeed() {
    SendEntry work = at(completed++);
    unsignalled++;
    if (work.signalled) {
      queuePair.complete(true, places, unsignalled, work.id, work.kind, work.bytes, 0, 0);
      unsignalled = 0;
    }
  }

  /** Completes the oldest work for as long as it needs no answer. */
  private void completeLocal() {
    while (completed != sent && at(completed).type < 0) {
      succeed();
    }
    CompletionStatus failure = completed == sent && sent != posted ? at(sent).failure : null;
    if (failure != null) {
      failOldest(failure);
    }
  }

  private void failOldest(CompletionStatus status) {
    report(status);
    queuePair.fail();
  }

  private void report(CompletionStatus status) {
    SendEntry work = at(completed++);
    work.abandon();
    queuePair.completeFailed(true, places, unsignalled + 1, work, status);
    unsignalled = 0;
  }

  void fail() {
    while (completed != posted) {
      report(CompletionStatus.WR_FLUSH_ERR);
    }
    abandon();
  }

  void abandon() {
    dead = true;
    rnrDelay.cancel();
    while (completed != posted) {
      at(completed++).abandon();
    }
    sent = posted;
    sentBytes = 0;
  }

  boolean reaches(MemorySegment memory) {
    return IntStream.range(0, posted - completed).anyMatch(i -> at(completed + i).reaches(memory));
  }
}
