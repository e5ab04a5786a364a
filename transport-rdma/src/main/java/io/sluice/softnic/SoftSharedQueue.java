package io.sluice.softnic;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SharedReceiveQueue;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.MemorySegment;

/** A shared receive queue. */
final class SoftSharedQueue extends SoftResource implements SharedReceiveQueue {
  final SoftReceiveQueue receives;
  private final int depth;
  private final SoftPostFailure failure;

  SoftSharedQueue(SoftDomain domain, int depth, int maxBuffers) {
    super(domain.fabric, "shared receive queue");
    Capabilities limits = fabric.device.capabilities();
    this.depth = SoftFabric.inRange("receive depth", depth, 1, limits.maxQueueDepth());
    SoftFabric.inRange("number of buffers", maxBuffers, 1, limits.maxBuffers());
    receives = new SoftReceiveQueue(domain, depth, maxBuffers);
    failure = new SoftPostFailure(fabric);
    open(domain);
  }

  @Override
  public int post(ReceiveBatch batch) {
    if (isClosed()) {
      failure.invalid("The shared receive queue is closed. Make a new one.");
      return 0;
    }
    if (fabric.simulator != null) {
      synchronized (fabric.lock) {
        return receives.post(batch, 0, failure);
      }
    }
    return receives.post(batch, 0, failure);
  }

  @Override
  public VerbsException postFailure() {
    return failure.exception();
  }

  @Override
  public void armLimit(int limit) {
    SoftFabric.inRange("limit", limit, 0, depth);
    run(
        Verb.ARM,
        () ->
            receives.armLimit(limit, () -> fabric.raise(this, AsyncEvent.Type.SRQ_LIMIT_REACHED)));
  }

  @Override
  boolean reaches(MemorySegment memory) {
    return receives.reaches(memory);
  }
}
