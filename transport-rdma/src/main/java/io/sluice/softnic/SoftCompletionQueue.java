package io.sluice.softnic;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.EventHandler;
import io.sluice.verbs.Verb;
import java.util.List;
import java.util.function.Consumer;

/** A completion queue. Polling an entry is what frees the places of its work. */
final class SoftCompletionQueue extends SoftResource implements CompletionQueue {
  private static final int WORDS = 4;

  private enum Armed {
    NO,
    SOLICITED,
    ANY
  }

  private final long[] entries;
  private final QueueOccupancy[] owners;
  private final SoftCompletion view = new SoftCompletion();

  @SuppressWarnings("UnnecessaryLambda") // Made once, not for each event.
  private final Consumer<EventHandler> event = handler -> handler.onCompletionEvent(this);

  private int head;
  private int size;
  private Armed armed = Armed.NO;
  private boolean ruined;

  SoftCompletionQueue(SoftFabric fabric, int capacity) {
    super(fabric, "completion queue");
    entries = new long[capacity * WORDS];
    owners = new QueueOccupancy[capacity];
    open();
  }

  @Override
  public int capacity() {
    return owners.length;
  }

  /** Adds an entry that frees {@code count} of {@code places} when it is polled. */
  void add(
      QueueOccupancy places,
      int count,
      long id,
      int number,
      int bits,
      int length,
      int value,
      int source) {
    if (size == owners.length || ruined) {
      overrun();
      return;
    }
    int index = head + size++;
    if (index >= owners.length) {
      index -= owners.length;
    }
    // Skipping the store skips the collector's write barrier.
    if (owners[index] != places) {
      owners[index] = places;
    }
    int at = index * WORDS;
    entries[at] = id;
    entries[at + 1] = pair(bits, count);
    entries[at + 2] = pair(length, value);
    entries[at + 3] = pair(number, source);
    if (armed != Armed.NO && (armed == Armed.ANY || (bits & Packet.SOLICITED) != 0)) {
      armed = Armed.NO;
      fabric.raise(this, event);
    }
  }

  private static long pair(int low, int high) {
    return (long) high << 32 | Integer.toUnsignedLong(low);
  }

  private void overrun() {
    if (ruined) {
      return;
    }
    if (fabric.simulator != null) {
      fabric.simulator.onOverrun();
    }
    ruin();
  }

  private void ruin() {
    ruined = true;
    fabric.raise(this, AsyncEvent.Type.CQ_ERR);
    // The queue pairs fail later, since the one that overran the queue is still handling a packet.
    fabric.wire.timers().timer(this::failQueuePairs).start(0);
  }

  private void failQueuePairs() {
    for (SoftResource resource : List.copyOf(fabric.resources)) {
      if (resource instanceof SoftQueuePair queuePair && queuePair.completesOn(this)) {
        fabric.raise(queuePair, AsyncEvent.Type.QP_FATAL);
        queuePair.fail();
      }
    }
  }

  @Override
  public int poll(Consumer<Completion> handler, int limit) {
    if (fabric.simulator != null) {
      return pollSimulated(fabric.simulator, handler, limit);
    }
    if (ruined) {
      return -1;
    }
    return size == 0 ? 0 : pollWaiting(handler, limit);
  }

  private int pollWaiting(Consumer<Completion> handler, int limit) {
    int polled = 0;
    for (; polled < limit && take(); polled++) {
      handler.accept(view);
    }
    return polled;
  }

  // The handler runs outside the lock, which every NIC on the network shares.
  private int pollSimulated(Simulator simulator, Consumer<Completion> handler, int limit) {
    synchronized (fabric.lock) {
      if (!ruined && simulator.onCall(Verb.POLL) != null) {
        ruin();
      }
      simulator.settle();
      if (ruined) {
        return -1;
      }
    }
    int polled = 0;
    for (; polled < limit; polled++) {
      synchronized (fabric.lock) {
        if (!take()) {
          break;
        }
      }
      handler.accept(view);
    }
    return polled;
  }

  private boolean take() {
    if (size == 0) {
      return false;
    }
    int at = head * WORDS;
    view.id = entries[at];
    view.bits = (int) entries[at + 1];
    view.length = (int) entries[at + 2];
    view.value = (int) (entries[at + 2] >>> 32);
    view.number = (int) entries[at + 3];
    view.source = (int) (entries[at + 3] >>> 32);
    owners[head].free((int) (entries[at + 1] >>> 32));
    // Starting over when empty keeps a large queue in a few cache lines.
    head = --size == 0 || head + 1 == owners.length ? 0 : head + 1;
    return true;
  }

  @Override
  public void arm() {
    arm(Armed.ANY);
  }

  @Override
  public void armSolicited() {
    arm(fabric.device.model.hasSolicitedEvents ? Armed.SOLICITED : Armed.ANY);
  }

  // Without a lambda, because a poller arms before every sleep.
  private void arm(Armed wanted) {
    synchronized (fabric.lock) {
      checkOpen();
      fabric.injectFault(Verb.ARM);
      if (armed != Armed.ANY) {
        armed = wanted;
      }
    }
  }

  @Override
  void release() {
    ruined = true;
  }
}
