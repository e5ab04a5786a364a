package io.sluice.internal.flow;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.internal.Failures;
import io.sluice.internal.TypeNames;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Source;
import io.sluice.transport.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/** A connection's own outgoing stream: sends that follow one another, then the close. */
public final class MainOutput {
  private final Poller poller;
  private final Stream stream;
  private final Mono<Void> draining;
  private @Nullable Send<?> sending;
  private boolean sendCancelled;
  private String declaredType = "";

  public MainOutput(Poller poller, Stream stream, Mono<Void> draining) {
    this.draining = draining;
    this.poller = poller;
    this.stream = stream;
  }

  public <T> Mono<Void> send(Publisher<? extends T> source, Codec<T> codec) {
    requireNonNull(source, "source");
    requireNonNull(codec, "codec");
    String type = TypeNames.of(codec);
    return Mono.create(
        result ->
            onPoller(
                () -> {
                  if (isFree(result)) {
                    declare(type);
                    Send<T> send = new Send<>(codec, result);
                    sending = send;
                    result.onCancel(send::cancelSoon);
                    send.sendAll(source);
                  }
                }));
  }

  private void declare(String type) {
    if (!type.equals(declaredType)) {
      declaredType = type;
      stream.declareType(TypeNames.within(type, stream.maxTypeBytes()));
    }
  }

  public Mono<Void> close() {
    return Mono.create(
        result ->
            onPoller(
                () -> {
                  if (!stream.isWritable() && !sendCancelled) {
                    endClose(result, stream.outputFailure());
                  } else if (isFree(result)) {
                    stream.setSource(
                        new Source() {
                          @Override
                          public boolean onTurn(int quantumBytes) {
                            return false;
                          }

                          @Override
                          public void onOutputEnded(@Nullable TransportException failure) {
                            endClose(result, failure);
                          }

                          @Override
                          public void onThrown(Throwable thrown) {
                            Poller.report(thrown);
                          }
                        });
                    stream.complete();
                  }
                }));
  }

  /** Direct where it can be, so that a shutdown finds no gap between a send and what follows it. */
  private void onPoller(Runnable task) {
    if (poller.isCurrent()) {
      task.run();
    } else {
      poller.execute(task);
    }
  }

  /** A peer that has cancelled needs no telling that the output is over. */
  private static void endClose(MonoSink<Void> result, @Nullable TransportException failure) {
    if (failure == null || failure.fault() == Fault.CANCELLED) {
      result.success();
    } else {
      result.error(Failures.from(failure));
    }
  }

  /**
   * Ends the output for a handler that has ended, unless a send is still under way. Poller only.
   */
  public void endWithHandler(@Nullable Throwable failure) {
    boolean busy = isBusy();
    if (failure != null && !busy) {
      stream.fail(Failures.forPeer(failure, Fault.HANDLER_FAILED));
    } else if (!busy) {
      stream.complete();
    }
  }

  /** Fails the output as a cancelled send would, unless one is under way. Poller only. */
  public void abandon() {
    if (!isBusy() && stream.isWritable()) {
      failAsCancelled();
    }
  }

  private void failAsCancelled() {
    sendCancelled = true;
    stream.fail(
        new TransportException(
            Fault.CANCELLED, "A send was cancelled, which ends its connection's output."));
  }

  /** A cancelled send is over, even if its cancel has yet to have its turn on the poller. */
  private boolean isBusy() {
    if (sending != null && sending.cancelled) {
      sending.cancel();
    }
    return sending != null;
  }

  private boolean isFree(MonoSink<Void> result) {
    boolean busy = isBusy();
    TransportException failure = stream.outputFailure();
    if (failure != null) {
      result.error(Failures.from(failure));
    } else if (busy || !stream.isWritable()) {
      result.error(
          Failures.of(
              ErrorCode.INVALID_USE,
              busy
                  ? "Another send is under way on this connection. Merge the sources, or wait for it to complete."
                  : "The output is closed. Send before closeOutput, or use another connection."));
    }
    return !busy && stream.isWritable();
  }

  private final class Send<T> extends Sender<T> {
    private final MonoSink<Void> result;
    private volatile boolean cancelled;
    private boolean marked;
    private boolean over;

    Send(Codec<T> codec, MonoSink<Void> result) {
      super(
          MainOutput.this.poller,
          MainOutput.this.stream,
          new CodecEncoder<>(codec),
          Context.of(result.contextView()),
          MainOutput.this.draining);
      this.result = result;
    }

    private boolean end() {
      if (over) {
        return false;
      }
      over = true;
      sending = null;
      stream.setSource(null);
      stop();
      return true;
    }

    @Override
    protected void onSourceCompleted() {
      marked = true;
      stream.mark();
    }

    @Override
    public void onReceipt() {
      if (marked && end()) {
        result.success();
      }
    }

    @Override
    protected void onSourceFailed(Throwable failure) {
      if (end()) {
        stream.fail(Failures.forPeer(failure, Fault.SOURCE_FAILED));
        result.error(forUser(failure));
      }
    }

    @Override
    public void onOutputEnded(@Nullable TransportException failure) {
      if (end()) {
        result.error(Failures.from(requireNonNull(failure)));
      }
    }

    /** What was discarded would be a gap, so the peer's receive must fail. */
    void cancel() {
      if (end()) {
        failAsCancelled();
      }
    }

    /** Any thread. */
    void cancelSoon() {
      cancelled = true;
      poller.execute(this::cancel);
    }
  }
}
