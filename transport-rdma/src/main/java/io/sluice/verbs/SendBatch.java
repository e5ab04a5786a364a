package io.sluice.verbs;

import java.util.Arrays;
import java.util.Objects;

/** Requests queued for one doorbell. Reuse it: filling it allocates nothing. */
public final class SendBatch {
  private final SendRequest[] requests;
  private int size;

  /** A batch of up to {@code capacity} requests, with up to {@code maxBuffers} buffers each. */
  public SendBatch(int capacity, int maxBuffers) {
    requests = new SendRequest[capacity];
    Arrays.setAll(requests, _ -> new SendRequest(maxBuffers));
  }

  /** Queues a SEND, which uses up one of the peer's receives. */
  public SendRequest send(long id) {
    return add(id, Operation.SEND, 0, 0);
  }

  /** Queues a SEND that also revokes one of the peer's keys. */
  public SendRequest sendAndInvalidate(long id, int remoteKey) {
    return add(id, Operation.SEND_WITH_INVALIDATE, 0, remoteKey);
  }

  /** Queues a WRITE from the request's buffers to the peer's memory. */
  public SendRequest write(long id, long remoteAddress, int remoteKey) {
    return add(id, Operation.WRITE, remoteAddress, remoteKey);
  }

  /** Queues a READ from the peer's memory into the request's buffers. */
  public SendRequest read(long id, long remoteAddress, int remoteKey) {
    return add(id, Operation.READ, remoteAddress, remoteKey);
  }

  /**
   * Queues a compare-and-swap of 8 aligned bytes. The old value lands in the request's 8-byte
   * buffer, in host order.
   */
  public SendRequest compareAndSwap(
      long id, long remoteAddress, int remoteKey, long expected, long update) {
    return add(id, Operation.COMPARE_AND_SWAP, remoteAddress, remoteKey).operands(expected, update);
  }

  /** Queues a fetch-and-add, with the result of {@link #compareAndSwap}. */
  public SendRequest fetchAndAdd(long id, long remoteAddress, int remoteKey, long addend) {
    return add(id, Operation.FETCH_AND_ADD, remoteAddress, remoteKey).operands(addend, 0);
  }

  /** Queues the revoking of a local type 2 window's key. */
  public SendRequest invalidate(long id, int key) {
    return add(id, Operation.LOCAL_INVALIDATE, 0, key);
  }

  /** Queues the binding of a window to part of a region. Posting gives the window its new key. */
  public SendRequest bind(long id, SendRequest.Binding binding) {
    return add(id, Operation.BIND_WINDOW, 0, 0).binding(binding);
  }

  private SendRequest add(long id, Operation operation, long remoteAddress, int remoteKey) {
    SendRequest request = requests[size];
    size++;
    request.reset(id, operation, remoteAddress, remoteKey);
    return request;
  }

  /** The number queued. */
  public int size() {
    return size;
  }

  /** The request at {@code index}. */
  public SendRequest get(int index) {
    return requests[Objects.checkIndex(index, size)];
  }

  /** Empties the batch. */
  public SendBatch clear() {
    size = 0;
    return this;
  }
}
