package io.sluice.perf.compare.contenders;

import static java.util.Objects.requireNonNull;

import io.sluice.Connection;
import io.sluice.perf.compare.contenders.Messages.NumberedMessage;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** Sends a round's echoes through one standing {@link Connection#exchange}, on its poller. */
final class Echoes implements Contender.RoundDriver, Runnable {
  private final Sinks.Many<NumberedMessage> requests =
      Sinks.unsafe().many().unicast().onBackpressureError();
  private final Messages messages;
  private final Scheduler poller;
  private final boolean paced;
  private @Nullable Round round;
  private @Nullable NumberedMessage unsent;

  Echoes(Connection connection, Messages messages, boolean paced) {
    this.messages = messages;
    this.paced = paced;
    poller = connection.scheduler();
    connection.exchange(requests.asFlux(), messages).subscribe(this::onEcho, Fatal::report);
  }

  @Override
  public void start(Round next) {
    poller.schedule(
        () -> {
          round = next;
          poller.schedule(this);
        });
  }

  private void onEcho(NumberedMessage echo) {
    requireNonNull(round).receive(echo.sequence);
    if (!paced) {
      run();
    }
  }

  /** Sends what is due, and looks again in the next turn if no echo will prompt it. */
  @Override
  public void run() {
    Round current = requireNonNull(round);
    if (unsent == null && current.isDue()) {
      unsent = messages.of(current.send());
    }
    if (unsent != null && requests.tryEmitNext(unsent).isSuccess()) {
      unsent = null;
    }
    if (unsent != null || (paced && current.hasMoreToSend())) {
      poller.schedule(this);
    }
  }
}
