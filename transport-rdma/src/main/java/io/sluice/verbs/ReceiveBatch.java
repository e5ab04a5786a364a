package io.sluice.verbs;

import java.util.Arrays;
import java.util.Objects;

/** Receives queued for one post. Reuse it: filling it allocates nothing. */
public final class ReceiveBatch {
  private final ReceiveRequest[] requests;
  private int size;

  /** A batch of up to {@code capacity} receives, with up to {@code maxBuffers} buffers each. */
  public ReceiveBatch(int capacity, int maxBuffers) {
    requests = new ReceiveRequest[capacity];
    Arrays.setAll(requests, _ -> new ReceiveRequest(maxBuffers));
  }

  /** Queues a receive; give it buffers next. */
  public ReceiveRequest receive(long id) {
    ReceiveRequest request = requests[size];
    size++;
    request.reset(id);
    return request;
  }

  /** The number queued. */
  public int size() {
    return size;
  }

  /** The receive at {@code index}. */
  public ReceiveRequest get(int index) {
    return requests[Objects.checkIndex(index, size)];
  }

  /** Empties the batch. */
  public ReceiveBatch clear() {
    size = 0;
    return this;
  }
}
