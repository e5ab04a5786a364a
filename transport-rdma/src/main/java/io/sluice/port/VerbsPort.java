package io.sluice.port;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.verbs.Completion;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import java.util.stream.IntStream;

/** Slots in registered memory, each carried by one SEND into one posted receive. */
public final class VerbsPort implements SlotPort {
  private final QueuePair queuePair;
  private final SlotMemory slots;
  private final long idBase;
  private final Receiver receiver;
  private final SegmentBuffer buffer;
  private final Slot claim;
  private final SendBatch sends;
  private final ReceiveBatch receives;
  private final int maxInlineBytes;

  /** The length of the message in each receive slot. */
  private final int[] lengths;

  /** The receive slots that are not posted, oldest first, in a circle. */
  private final int[] filled;

  private int cqCredits;
  private int nextToSend;
  private int nextToComplete;
  private int nextToFill;
  private int nextToRead;
  private int nextToRelease;
  private int unread;

  /** Its receives are posted on return. */
  public VerbsPort(QueuePair queuePair, SlotMemory slots, long idBase, Receiver receiver) {
    this.queuePair = queuePair;
    this.slots = slots;
    this.idBase = idBase;
    this.receiver = receiver;
    buffer = new SegmentBuffer(slots.memory());
    claim = new Slot(buffer, 1);
    sends = new SendBatch(slots.count(), 1);
    receives = new ReceiveBatch(slots.count(), 1);
    maxInlineBytes = queuePair.maxInlineBytes();
    lengths = new int[slots.count()];
    filled = IntStream.range(0, slots.count()).toArray();
    cqCredits = slots.count();
    if (!postReceives(slots.count())) {
      throw queuePair.postFailure();
    }
  }

  public SlotMemory slots() {
    return slots;
  }

  /** Whether a committed slot has yet to be posted. */
  public boolean holdsCommits() {
    return sends.size() > 0;
  }

  @Override
  public int cqCredits() {
    return cqCredits;
  }

  @Override
  public Slot claim(int bytes) {
    assert cqCredits > 0 : "a claim without a CQ credit";
    assert bytes <= slots.slotBytes() : "a claim larger than a slot";
    return claim.wrap(buffer, slots.sendOffset(nextToSend), slots.slotBytes());
  }

  @Override
  public void commit(int length) {
    SendRequest request =
        sends
            .send(idBase | RequestIds.SEND | nextToSend)
            .buffer(slots.region(), slots.sendOffset(nextToSend), length);
    if (length <= maxInlineBytes) {
      request.inline();
    }
    nextToSend = slots.after(nextToSend);
    cqCredits--;
  }

  @Override
  public void abandon() {}

  @Override
  public void flush() {
    int count = sends.size();
    if (count == 0) {
      return;
    }
    sends.get(count - 1).signalled();
    int posted = queuePair.post(sends);
    sends.clear();
    if (posted < count) {
      receiver.onRefused(queuePair.postFailure());
    }
  }

  @Override
  public void onCompletion(Completion completion) {
    int slot = RequestIds.index(completion.id());
    if (RequestIds.kind(completion.id()) == RequestIds.RECEIVE) {
      onReceived(slot, completion.length());
    } else {
      // Sends complete in order, so this one also frees the unsignalled ones before it.
      cqCredits += (slot >= nextToComplete ? slot : slot + slots.count()) - nextToComplete + 1;
      nextToComplete = slots.after(slot);
      assert cqCredits <= slots.count() : "more sends completed than were posted";
    }
  }

  private void onReceived(int slot, int length) {
    assert unread < slots.count() : "more receives completed than were posted";
    if (unread > 0 && receiver.onSlotWaiting(buffer, slots.receiveOffset(slot), length)) {
      receives.clear();
      addReceive(slot);
      if (queuePair.post(receives) == 0) {
        receiver.onRefused(queuePair.postFailure());
      }
      return;
    }
    lengths[slot] = length;
    filled[nextToFill] = slot;
    nextToFill = slots.after(nextToFill);
    if (unread++ == 0) {
      resume();
    }
  }

  @Override
  public boolean resume() {
    for (; unread > 0; unread--) {
      int slot = filled[nextToRead];
      if (!receiver.onSlot(buffer, slots.receiveOffset(slot), lengths[slot])) {
        return false;
      }
      nextToRead = slots.after(nextToRead);
    }
    return true;
  }

  @Override
  public void release(int count) {
    if (!postReceives(count)) {
      receiver.onRefused(queuePair.postFailure());
    }
  }

  private boolean postReceives(int count) {
    receives.clear();
    for (int i = 0; i < count; i++) {
      addReceive(filled[nextToRelease]);
      nextToRelease = slots.after(nextToRelease);
    }
    return queuePair.post(receives) == count;
  }

  private void addReceive(int slot) {
    receives
        .receive(idBase | RequestIds.RECEIVE | slot)
        .buffer(slots.region(), slots.receiveOffset(slot), slots.slotBytes());
  }

  @Override
  public void close() {
    unread = 0;
    buffer.invalidate();
  }
}
