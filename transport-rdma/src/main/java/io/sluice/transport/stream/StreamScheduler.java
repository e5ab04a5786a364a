package io.sluice.transport.stream;

import io.sluice.transport.StallClock;
import io.sluice.transport.poller.Poller;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides who writes next: demand and cancels first, then the streams, a slot's worth each in turn.
 */
final class StreamScheduler {
  /** Twice the recalls and answers that two honest ends can owe. */
  private static final int MAX_NOTICES = 1 << 16;

  /** A frame about the whole connection, which holds one number. */
  private record Notice(int type, long number) {}

  private final FrameWriter writer;
  private final Poller poller;
  private final StallClock noDemand;
  private final Runnable onWork;
  private final ArrayDeque<Stream> control = new ArrayDeque<>();
  private final ArrayDeque<Notice> notices = new ArrayDeque<>(0);
  private final ArrayDeque<Stream> ready = new ArrayDeque<>();

  private @Nullable Stream inTurn;

  /** The size of the ready queue, which every write asks for. */
  private int waiting;

  private boolean hasWork;
  private int awaitingDemand;
  private boolean owesDrain;
  private boolean owesDrained;

  StreamScheduler(FrameWriter writer, Poller poller, StallClock noDemand, Runnable onWork) {
    this.writer = writer;
    this.poller = poller;
    this.noDemand = noDemand;
    this.onWork = onWork;
  }

  void schedule(Stream stream) {
    if (!stream.awaitsTurn && stream.isSending()) {
      stream.awaitsTurn = true;
      ready.addLast(stream);
      waiting++;
      onNewWork();
    }
  }

  /** Queues an opened stream's demand, cancel or receipt. */
  void scheduleControl(Stream stream) {
    if (!stream.awaitsControl) {
      stream.awaitsControl = true;
      control.addLast(stream);
      onNewWork();
    }
  }

  /** Drops it if the peer has taken none for long. Whoever waits for it has a time limit. */
  void scheduleNotice(int type, long number) {
    if (notices.size() < MAX_NOTICES) {
      notices.addLast(new Notice(type, number));
      onNewWork();
    }
  }

  void scheduleDrain() {
    owesDrain = true;
    onNewWork();
  }

  void scheduleDrained() {
    owesDrained = true;
    onNewWork();
  }

  private void onNewWork() {
    hasWork = true;
    onWork.run();
  }

  void setAwaitsDemand(Stream stream, boolean awaits) {
    if (stream.awaitsDemand != awaits) {
      stream.awaitsDemand = awaits;
      awaitingDemand += awaits ? 1 : -1;
      noDemand.set(awaitingDemand > 0);
    }
  }

  /** Writing outside a turn saves a trip through the queue, and is fair when nobody else waits. */
  @SuppressWarnings("ReferenceEquality")
  boolean mayWrite(Stream stream) {
    return (waiting == 0 || stream == inTurn || (waiting == 1 && stream.awaitsTurn))
        && !stream.awaitsChunker
        && !writer.isEncoding();
  }

  boolean hasWork() {
    return hasWork;
  }

  /** Gives every waiting stream one turn, as far as the credits and the poller's time go. */
  void run() {
    int turns = waiting;
    while (writeControl() && turns-- > 0 && waiting > 0 && writer.reserve(0)) {
      Stream stream = next();
      waiting--;
      stream.awaitsTurn = false;
      if (stream.isSending()) {
        poller.restoreThread();
        inTurn = stream;
        boolean again = stream.takeTurn(writer.quantum(waiting > 0));
        inTurn = null;
        if (again) {
          schedule(stream);
        }
      }
      if (!poller.budget().spend(1)) {
        turns = 0;
      }
    }
    hasWork = waiting > 0 || !control.isEmpty() || !notices.isEmpty() || owesDrain || owesDrained;
  }

  private Stream next() {
    Stream borrower = writer.chunker.borrower();
    if (borrower != null && ready.removeLastOccurrence(borrower)) {
      return borrower;
    }
    Stream first = ready.removeFirst();
    writer.chunker.onTurnInOrder(first);
    return first;
  }

  /** Returns false if credits ran out first. */
  private boolean writeControl() {
    owesDrain = owesDrain && !writer.writeEmpty(Frames.DRAIN, 0);
    owesDrained = owesDrained && !writer.writeEmpty(Frames.DRAINED, 0);
    for (Notice notice; (notice = notices.peekFirst()) != null; notices.removeFirst()) {
      if (!writer.writeNumber(notice.type() | Frames.SKIPPABLE, 0, notice.number())) {
        return false;
      }
    }
    for (Stream stream; (stream = control.pollFirst()) != null; ) {
      if (!stream.writeControl()) {
        control.addFirst(stream);
        return false;
      }
      stream.awaitsControl = false;
    }
    return true;
  }

  /**
   * Whether more than {@code count} of the {@code chosen} streams are over for their users, and
   * wait only for their last frames to be written.
   */
  boolean endsMoreThan(int count, Predicate<Stream> chosen) {
    int found = 0;
    for (Stream stream : control.reversed()) {
      if (isOver(stream) && !stream.isSending() && chosen.test(stream) && ++found > count) {
        return true;
      }
    }
    for (Stream stream : ready.reversed()) {
      if (isOver(stream) && stream.isSending() && chosen.test(stream) && ++found > count) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOver(Stream stream) {
    return !stream.isReceiving() && !stream.isWritable() && !stream.isClosed();
  }

  /** Keeps the queues in proportion to the open streams, even while no credit lets them move. */
  void forgetClosed(int openStreams) {
    if (ready.size() + control.size() + writer.chunker.waiting() > 6 * openStreams + 64) {
      ready.removeIf(Stream::isClosed);
      waiting = ready.size();
      control.removeIf(stream -> stream.isClosed() && !stream.owes(Frames.CANCEL));
      writer.chunker.forgetClosed();
    }
  }

  List<Stream> unopened() {
    return ready.stream().filter(stream -> !stream.isOpened() && !stream.isClosed()).toList();
  }
}
