package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SharedReceiveQueue;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import io.sluice.verbs.ibverbs.VerbsAbi.SrqAttr;
import java.lang.foreign.Arena;
import java.util.List;

/** An {@code ibv_srq}. */
final class HardwareSharedReceiveQueue extends Resource implements SharedReceiveQueue {
  final HardwareDevice device;
  private final PostFailure failure;
  private final ReceiveQueue receives;

  HardwareSharedReceiveQueue(HardwareDomain domain, long pointer, int depth, int maxBuffers) {
    super(domain.fabric, "shared receive queue", pointer, List.of(domain));
    device = domain.device;
    Nic nic = device.nic;
    failure = new PostFailure(nic);
    FastCall post = nic.function(Context.POST_SRQ_RECV, nic.context);
    receives = new ReceiveQueue(fabric, post, pointer, depth, maxBuffers, failure);
    nic.asyncEvents.watch(this);
  }

  @Override
  public int post(ReceiveBatch batch) {
    if (isClosed()) {
      failure.set(PostError.CLOSED);
      return 0;
    }
    return receives.post(batch);
  }

  @Override
  public VerbsException postFailure() {
    return failure.explain();
  }

  @Override
  public void armLimit(int limit) {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Struct.allocate(arena, SrqAttr.SIZE);
      SrqAttr.SRQ_LIMIT.set(attributes, limit);
      libraries.run(
          "set a shared queue's limit to " + limit,
          NativeFunction.IBV_MODIFY_SRQ,
          live(),
          attributes,
          SrqAttr.LIMIT);
    }
  }

  @Override
  void destroy() {
    destroyWith(NativeFunction.IBV_DESTROY_SRQ);
    device.nic.asyncEvents.forget(this);
  }
}
