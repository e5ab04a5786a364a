package io.sluice;

import reactor.util.context.ContextView;

/** What a blocking handler knows of the call that it answers. */
public interface BlockingCallInfo extends CallInfo {
  /** The Reactor context, as the service's interceptors wrote it. */
  ContextView context();

  /**
   * Whether the answer is no longer wanted: the deadline has passed, the caller has cancelled, or
   * the connection has ended. It is never true of a one-way call.
   */
  boolean isCancelled();

  /**
   * Has the handler's thread interrupted when the call is cancelled, or now if it has been. That is
   * not the default because an interrupt closes any {@code FileChannel} or socket that the thread
   * is using, even one that other handlers share.
   */
  void interruptOnCancel();
}
