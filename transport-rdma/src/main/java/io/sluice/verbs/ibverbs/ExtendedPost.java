package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Operation;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.ibverbs.VerbsAbi.DataBuf;
import io.sluice.verbs.ibverbs.VerbsAbi.QpEx;
import io.sluice.verbs.ibverbs.VerbsAbi.SendWr;
import io.sluice.verbs.ibverbs.VerbsAbi.Sge;

/** Posts through {@code ibv_wr_*}, which takes all of a chain or none of it. */
final class ExtendedPost {
  private final long pair;
  private final boolean datagram;
  private final boolean faultyLists;
  private final FastCall start;
  private final FastCall complete;
  private final FastCall send;
  private final FastCall sendImmediate;
  private final FastCall sendInvalidate;
  private final FastCall write;
  private final FastCall writeImmediate;
  private final FastCall read;
  private final FastCall compareAndSwap;
  private final FastCall fetchAndAdd;
  private final FastCall invalidate;
  private final FastCall setDestination;
  private final FastCall setBuffer;
  private final FastCall setBuffers;
  private final FastCall setInline;
  private final FastCall setInlines;

  ExtendedPost(Nic nic, long plainPair, boolean datagram) {
    this.datagram = datagram;
    pair = nic.libraries.create("post through ibv_wr_*", NativeFunction.IBV_QP_TO_QP_EX, plainPair);
    faultyLists = nic.provider.hasFaultyExtendedCalls();
    start = nic.function(QpEx.WR_START, pair);
    complete = nic.function(QpEx.WR_COMPLETE, pair);
    send = nic.function(QpEx.WR_SEND, pair);
    sendImmediate = nic.function(QpEx.WR_SEND_IMM, pair);
    sendInvalidate = nic.function(QpEx.WR_SEND_INV, pair);
    write = nic.function(QpEx.WR_RDMA_WRITE, pair);
    writeImmediate = nic.function(QpEx.WR_RDMA_WRITE_IMM, pair);
    read = nic.function(QpEx.WR_RDMA_READ, pair);
    compareAndSwap = nic.function(QpEx.WR_ATOMIC_CMP_SWP, pair);
    fetchAndAdd = nic.function(QpEx.WR_ATOMIC_FETCH_ADD, pair);
    invalidate = nic.function(QpEx.WR_LOCAL_INV, pair);
    setDestination = nic.function(QpEx.WR_SET_UD_ADDR, pair);
    setBuffer = nic.function(QpEx.WR_SET_SGE, pair);
    setBuffers = nic.function(QpEx.WR_SET_SGE_LIST, pair);
    setInline = nic.function(QpEx.WR_SET_INLINE_DATA, pair);
    setInlines = nic.function(QpEx.WR_SET_INLINE_DATA_LIST, pair);
  }

  /** False for a chain that this provider would garble, which {@code ibv_post_send} must take. */
  boolean accepts(long chain) {
    for (long at = chain; faultyLists && at != 0; at = SendWr.NEXT.get(at)) {
      if (SendWr.NUM_SGE.get(at) > 1) {
        return false;
      }
    }
    return true;
  }

  /** Posts the requests from {@code first} on, as laid out in {@code chain}. */
  boolean post(SendBatch batch, int first, long chain, PostFailure failure) {
    start.call(pair);
    int index = first;
    for (long at = chain; at != 0; at = SendWr.NEXT.get(at)) {
      SendRequest request = batch.get(index++);
      QpEx.WR_ID.set(pair, request.id());
      // The inline flag stays in: rxe's inline setters do not set it themselves.
      QpEx.WR_FLAGS.set(pair, SendWr.SEND_FLAGS.get(at));
      build(request);
      if (datagram) {
        setDestination.call(
            pair, SendWr.AH.get(at), request.destinationNumber(), request.queueKey(), 0);
      }
      if (request.operation() != Operation.LOCAL_INVALIDATE) {
        setData(request, SendWr.SG_LIST.get(at));
      }
    }
    int result = complete.call(pair);
    if (result != 0) {
      failure.set(Math.abs(result));
    }
    return result == 0;
  }

  private void build(SendRequest request) {
    int key = request.remoteKey();
    long address = request.remoteAddress();
    int immediate = Integer.reverseBytes(request.immediate());
    switch (request.operation()) {
      case SEND -> send.call(pair);
      case SEND_WITH_IMMEDIATE -> sendImmediate.call(pair, immediate, 0);
      case SEND_WITH_INVALIDATE -> sendInvalidate.call(pair, key, 0);
      case WRITE -> write.call(pair, key, address);
      case WRITE_WITH_IMMEDIATE -> writeImmediate.call(pair, key, address, immediate, 0);
      case READ -> read.call(pair, key, address);
      case COMPARE_AND_SWAP ->
          compareAndSwap.call(pair, key, address, request.operand(), request.swap());
      case FETCH_AND_ADD -> fetchAndAdd.call(pair, key, address, request.operand(), 0);
      case LOCAL_INVALIDATE -> invalidate.call(pair, key, 0);
      case BIND_WINDOW -> throw new AssertionError("binds are never chained");
    }
  }

  private void setData(SendRequest request, long list) {
    if (request.buffers() != 1 && request.isInline()) {
      setInlines.call(pair, request.buffers(), ScatterGatherList.asDataBuffers(list, request));
    } else if (request.buffers() != 1) {
      setBuffers.call(pair, request.buffers(), list);
    } else if (request.isInline()) {
      setInline.call(pair, DataBuf.ADDR.get(list), request.length(0));
    } else {
      setBuffer.call(pair, Sge.LKEY.get(list), Sge.ADDR.get(list), request.length(0), 0);
    }
  }
}
