package io.sluice.internal.call;

import io.sluice.transport.session.FramedSession;
import reactor.core.CoreSubscriber;

/** Where a caller's calls go: one connection, or a client's queue. Any thread. */
public abstract class Target {
  public static Target of(FramedSession session) {
    return new Target() {
      @Override
      void start(CallPlan plan, Object request, CoreSubscriber<? super Object> subscriber) {
        new OutgoingCall(session, plan, request).subscribe(subscriber, plan.reply());
      }
    };
  }

  abstract void start(CallPlan plan, Object request, CoreSubscriber<? super Object> subscriber);
}
