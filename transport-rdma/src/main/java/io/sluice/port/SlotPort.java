package io.sluice.port;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.verbs.Completion;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.VerbsException;

/**
 * A reliable queue pair as slots: claim one, fill it, commit it and flush; read the peer's, and
 * release them. Slots arrive in the order of their commits, and a flush keeps their order with the
 * queue pair's one-sided work. One thread uses a port.
 */
public interface SlotPort {
  /** The layer above. It may use the port from inside these calls, and never throws. */
  interface Receiver {
    /**
     * Reads a slot, whose bytes are valid only during the call and may be changed by the peer
     * meanwhile. Returns false to stop part-way: the slot and those behind it then wait for {@link
     * #resume}, and come again from its start.
     */
    boolean onSlot(SegmentBuffer buffer, int offset, int length);

    /**
     * A slot has come behind one that is only part read, and will wait. The receiver may look at it
     * and change it. Returning true says that nothing is left to read, and releases it at once.
     */
    default boolean onSlotWaiting(SegmentBuffer buffer, int offset, int length) {
      return false;
    }

    /** No more slots follow at once, so this is the moment to flush what answers them. */
    void onBurstEnd();

    /** The device refused a post, so the connection cannot go on. */
    void onRefused(VerbsException cause);
  }

  /** A queue pair whose device can carry slots without work requests. */
  interface Shortcut {
    /** A port that takes the shortcut where it can, and {@code verbs} where it cannot. */
    SlotPort shortcut(VerbsPort verbs, Receiver receiver);
  }

  /** The quickest port that {@code queuePair} has. Its receives are posted on return. */
  static SlotPort open(QueuePair queuePair, SlotMemory slots, long idBase, Receiver receiver) {
    VerbsPort verbs = new VerbsPort(queuePair, slots, idBase, receiver);
    return queuePair instanceof Shortcut device ? device.shortcut(verbs, receiver) : verbs;
  }

  /** The free places in the send and completion queues. A claim needs one. */
  int cqCredits();

  /**
   * Lends room for at least {@code bytes}, which are at most a slot's size, until {@link #commit}
   * or {@link #abandon}.
   */
  Slot claim(int bytes);

  /**
   * Queues the first {@code length} bytes of the claim. They leave with the next flush, at most.
   */
  void commit(int length);

  /** Gives the claim back unsent. */
  void abandon();

  /** Rings the doorbell for what has been committed. No claim may be open. */
  void flush();

  /** Lets the peer fill again the {@code count} oldest slots that have been read. */
  void release(int count);

  /** Delivers the slots that wait, and returns whether the receiver took them all. */
  boolean resume();

  /** Takes a successful completion of one of the port's own work requests. */
  void onCompletion(Completion completion);

  /** Drops the open claim and the slots that wait. Call before the queue pair is destroyed. */
  void close();
}
