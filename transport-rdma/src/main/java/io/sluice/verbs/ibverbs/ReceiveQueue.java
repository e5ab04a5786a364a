package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.ReceiveRequest;
import io.sluice.verbs.ibverbs.VerbsAbi.RecvWr;

/** Posts receives, to a queue pair or a shared queue. */
final class ReceiveQueue {
  private final WorkRequestArea area;
  private final FastCall post;
  private final long queue;
  private final int depth;
  private final int maxBuffers;
  private final PostFailure failure;

  ReceiveQueue(
      IbverbsFabric fabric,
      FastCall post,
      long queue,
      int depth,
      int maxBuffers,
      PostFailure failure) {
    this.post = post;
    this.queue = queue;
    this.depth = depth;
    this.maxBuffers = maxBuffers;
    this.failure = failure;
    area = fabric.requestArea(depth, RecvWr.SIZE, maxBuffers);
  }

  int post(ReceiveBatch batch) {
    // A single request skips the loop: its latency matters most, and setting a loop up costs more
    // than writing one request.
    if (batch.size() == 1 && depth > 0 && batch.get(0).buffers() <= maxBuffers) {
      write(area.head(), batch.get(0));
      RecvWr.NEXT.set(area.head(), 0);
      return area.post(post, queue, 1, RecvWr.NEXT, failure);
    }
    return postChain(batch);
  }

  private int postChain(ReceiveBatch batch) {
    int limit = Math.min(batch.size(), depth);
    long at = area.head();
    long last = at;
    int count = 0;
    for (; count < limit && batch.get(count).buffers() <= maxBuffers; count++) {
      last = at;
      at = write(at, batch.get(count));
    }
    if (count < limit) {
      failure.set(PostError.TOO_MANY_BUFFERS);
    } else if (count < batch.size()) {
      failure.set(Errno.ENOMEM);
    }
    if (count == 0) {
      return 0;
    }
    RecvWr.NEXT.set(last, 0);
    return area.post(post, queue, count, RecvWr.NEXT, failure);
  }

  private static long write(long at, ReceiveRequest request) {
    long list = at + RecvWr.SIZE;
    long next = ScatterGatherList.write(list, request);
    RecvWr.WR_ID.set(at, request.id());
    RecvWr.NEXT.set(at, next);
    RecvWr.SG_LIST.set(at, list);
    RecvWr.NUM_SGE.set(at, request.buffers());
    return next;
  }
}
