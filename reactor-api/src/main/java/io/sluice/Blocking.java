package io.sluice;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The handlers that may block. Each call of one has a virtual thread to itself. */
public final class Blocking {
  private Blocking() {}

  /** See {@link Service.Builder#blockingOneWay}. */
  @FunctionalInterface
  public interface OneWay<Q> {
    /** Handles a message. */
    void handle(BlockingCallInfo call, Q message) throws Exception;
  }

  /** See {@link Service.Builder#blockingCall}. */
  @FunctionalInterface
  public interface Call<Q, R> {
    /** Returns the reply, or null for none. */
    @Nullable R handle(BlockingCallInfo call, Q request) throws Exception;
  }

  /** See {@link Service.Builder#blockingStream}. */
  @FunctionalInterface
  public interface Stream<Q, R> {
    /**
     * Gives each reply to {@code replies}, on the handler's own thread. That waits for the caller's
     * demand, and throws a {@link java.util.concurrent.CancellationException} once the call is
     * cancelled. A reply is encoded later, so it must not be changed. Returning ends the stream.
     */
    void handle(BlockingCallInfo call, Q request, Consumer<R> replies) throws Exception;
  }
}
