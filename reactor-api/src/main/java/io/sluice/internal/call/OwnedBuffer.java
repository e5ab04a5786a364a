package io.sluice.internal.call;

import io.netty.buffer.ByteBuf;
import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.internal.Failures;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * Guards a request that each subscription releases. A pool gives a freed buffer to someone else, so
 * a retry would send their bytes and release them too.
 */
final class OwnedBuffer extends Target {
  private final Target target;
  private final ByteBuf buffer;
  private final AtomicBoolean spent = new AtomicBoolean();

  OwnedBuffer(Target target, ByteBuf buffer) {
    this.target = target;
    this.buffer = buffer;
  }

  @Override
  void start(CallPlan plan, Object request, CoreSubscriber<? super Object> subscriber) {
    boolean releases = plan.request().codec().equals(Codec.byteBuf());
    if (releases && (spent.get() || (isLastReference() && spent.getAndSet(true)))) {
      Operators.error(
          subscriber,
          Failures.of(
              ErrorCode.INVALID_USE,
              "The request's buffer was released by an earlier subscription. Make the call inside Mono.defer, with retainedDuplicate()."));
    } else {
      target.start(plan, request, subscriber);
    }
  }

  /** A buffer that cannot be released also counts one reference, but never more. */
  private boolean isLastReference() {
    if (buffer.refCnt() != 1) {
      return false;
    }
    boolean counts = buffer.retain().refCnt() > 1;
    buffer.release();
    return counts;
  }
}
