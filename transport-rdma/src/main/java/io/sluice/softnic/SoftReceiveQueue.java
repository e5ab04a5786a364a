package io.sluice.softnic;

import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.ReceiveRequest;
import io.sluice.verbs.Verb;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Posted receives, of one queue pair or shared by several. */
final class SoftReceiveQueue {
  final SoftDomain domain;
  final QueueOccupancy places;
  final int maxBuffers;
  private final QueueEntry[] ring;
  private int posted;
  private int taken;
  private int limit;
  private boolean hasPlannedFailure;
  private Runnable onLimit = () -> {};

  SoftReceiveQueue(SoftDomain domain, int depth, int maxBuffers) {
    this.domain = domain;
    this.maxBuffers = maxBuffers;
    places = new QueueOccupancy(depth);
    ring = new QueueEntry[BitUtil.findNextPositivePowerOfTwo(Math.max(depth, 1))];
    Arrays.setAll(ring, _ -> new QueueEntry(maxBuffers));
  }

  /** Posts for queue pair {@code number}, or for 0 if shared, and returns how many were taken. */
  int post(ReceiveBatch batch, int number, SoftPostFailure failure) {
    Simulator simulator = domain.fabric.simulator;
    int count = 0;
    for (; count < batch.size() && admits(batch.get(count), failure); count++) {
      places.take();
      QueueEntry work = ring[posted++ & (ring.length - 1)];
      work.load(batch.get(count));
      if (simulator != null) {
        work.submit(simulator, number, batch.get(count));
        hasPlannedFailure |= work.failure != null;
      }
    }
    return count;
  }

  private boolean admits(ReceiveRequest request, SoftPostFailure failure) {
    if (places.isFull()) {
      return failure.full("The receive queue is full. Poll completions, or make it deeper.");
    }
    if (request.buffers() > maxBuffers) {
      return failure.invalid(
          "The receive has more buffers than its queue's maxBuffers. Raise that.");
    }
    return failure.survives(Verb.POST_RECEIVE);
  }

  /** Whether {@code count} receives are posted, and no test is waiting for one of them to fail. */
  boolean holdsSound(int count) {
    return posted - taken == count && !hasPlannedFailure;
  }

  /** The oldest receive, valid until the next post, or null if there is none. */
  @Nullable QueueEntry take() {
    if (taken == posted) {
      return null;
    }
    QueueEntry work = ring[taken++ & (ring.length - 1)];
    if (posted - taken < limit) {
      limit = 0;
      onLimit.run();
    }
    return work;
  }

  /** Runs {@code action} once, when a take leaves fewer than {@code fewest}. */
  void armLimit(int fewest, Runnable action) {
    limit = fewest;
    onLimit = action;
  }

  boolean reaches(MemorySegment memory) {
    return IntStream.range(0, posted - taken)
        .anyMatch(i -> ring[(taken + i) & (ring.length - 1)].reaches(memory));
  }
}
