package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.ReceiveRequest;
import io.sluice.verbs.ibverbs.VerbsAbi.RecvWr;
import io.sluice.verbs.ibverbs.VerbsAbi.Sge;

/** Posts receives, to a queue pair or a shared queue. */
final class ReceiveQueue {
  private final Scratch scratch;
  private final Verb post;
  private final long queue;
  private final int depth;
  private final int maxBuffers;
  private final PostFailure failure;

  ReceiveQueue(
      Scratch scratch, Verb post, long queue, int depth, int maxBuffers, PostFailure failure) {
    this.scratch = scratch;
    this.post = post;
    this.queue = queue;
    this.depth = Math.max(1, depth);
    this.maxBuffers = maxBuffers;
    this.failure = failure;
    scratch.reserve(this.depth * (RecvWr.SIZE + (long) maxBuffers * Sge.SIZE));
  }

  int post(ReceiveBatch batch) {
    int posted = 0;
    while (posted < batch.size()) {
      int count = layOut(batch, posted);
      if (count == 0) {
        failure.set(Refusal.TOO_MANY_BUFFERS);
        break;
      }
      int taken = scratch.post(post, queue, count, RecvWr.NEXT, failure);
      posted += taken;
      if (taken < count) {
        break;
      }
    }
    return posted;
  }

  /** Chains the receives from {@code first} up to one that cannot be posted; returns how many. */
  private int layOut(ReceiveBatch batch, int first) {
    int limit = Math.min(batch.size() - first, depth);
    long at = scratch.head();
    long last = at;
    int count = 0;
    for (; count < limit; count++) {
      ReceiveRequest request = batch.get(first + count);
      if (request.buffers() > maxBuffers) {
        break;
      }
      last = at;
      at = write(at, request);
    }
    RecvWr.NEXT.set(last, 0);
    return count;
  }

  private static long write(long at, ReceiveRequest request) {
    long list = at + RecvWr.SIZE;
    long next = Buffers.write(list, request);
    RecvWr.WR_ID.set(at, request.id());
    RecvWr.NEXT.set(at, next);
    RecvWr.SG_LIST.set(at, list);
    RecvWr.NUM_SGE.set(at, request.buffers());
    return next;
  }
}
