package io.sluice.internal.call;

import io.sluice.Lifecycle;
import io.sluice.internal.Closing;
import io.sluice.internal.HandlerLog;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Timer;
import java.time.Duration;
import reactor.core.publisher.Mono;

/**
 * The handlers that are still at work on messages which one connection has acknowledged. They may
 * outlive the connection, so a graceful shutdown waits for them apart from it. They are never
 * cancelled, since no sender could be told. Poller only, but for {@link Lifecycle}.
 */
public final class RunningHandlers implements Lifecycle {
  /** A handler on another thread needs a moment to hear that its connection has closed. */
  private static final Duration LEAST_GRACE = Duration.ofMillis(100);

  private final Poller poller;
  private final String peerAddress;
  private final Closing closing = new Closing();
  private final Timer grace;
  private int running;
  private boolean connectionClosed;
  private boolean graceBegun;
  private boolean graceOver;
  private boolean settled;

  public RunningHandlers(Poller poller, String peerAddress) {
    this.poller = poller;
    this.peerAddress = peerAddress;
    grace = poller.newTimer(this::onGraceOver);
  }

  public void begin() {
    running++;
  }

  public void end() {
    running--;
    settle();
  }

  /** No handler begins after this. */
  public void onConnectionClosed() {
    connectionClosed = true;
    graceOver |= poller.isStopped() && graceBegun;
    settle();
  }

  @Override
  public Mono<Void> shutdown(Duration time) {
    return closing.after(() -> poller.execute(() -> beginGrace(time)));
  }

  private void beginGrace(Duration time) {
    Duration allowed = time.compareTo(LEAST_GRACE) < 0 ? LEAST_GRACE : time;
    if (poller.isStopped()) {
      onGraceOver();
    } else if (!settled
        && (!graceBegun || allowed.compareTo(Duration.ofNanos(grace.nanosLeft())) < 0)) {
      graceBegun = true;
      grace.start(allowed);
    }
  }

  private void onGraceOver() {
    graceOver = true;
    settle();
  }

  private void settle() {
    if (settled || !connectionClosed || (running > 0 && !graceOver)) {
      return;
    }
    settled = true;
    grace.cancel();
    if (running > 0) {
      HandlerLog.warn(
          "A shutdown ends with %d handler(s) still at work on messages that %s was told had arrived. Their work is lost if the process exits now. Shut down with a longer grace."
              .formatted(running, peerAddress),
          null);
    }
    closing.complete();
  }

  @Override
  public Mono<Void> onClose() {
    return closing.onClose();
  }

  @Override
  public void close() {
    poller.execute(this::onGraceOver);
  }
}
