package io.sluice.simulation.campaign;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import reactor.core.publisher.Hooks;

/** While open, an error that Sluice logs or Reactor drops breaks an invariant. */
final class Complaints extends Handler implements AutoCloseable {
  private static final Logger SLUICE = Logger.getLogger("io.sluice");

  /** It logs each fatal error that it rethrows, and the campaign plants those. */
  private static final Logger REACTOR = Logger.getLogger("reactor.core.Exceptions");

  private final Ledger ledger;

  Complaints(Ledger ledger) {
    this.ledger = ledger;
    SLUICE.setUseParentHandlers(false);
    SLUICE.addHandler(this);
    REACTOR.setUseParentHandlers(false);
    Hooks.onErrorDropped(
        dropped -> ledger.fail(Invariant.ERRORS_HAVE_CAUSES, "dropped " + dropped, dropped));
  }

  @Override
  public void publish(LogRecord entry) {
    if (entry.getLevel().equals(Level.SEVERE) && !Mischief.isPlanted(entry.getThrown())) {
      ledger.fail(Invariant.ERRORS_HAVE_CAUSES, "logged " + entry.getThrown(), entry.getThrown());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    Hooks.resetOnErrorDropped();
    SLUICE.removeHandler(this);
    SLUICE.setUseParentHandlers(true);
    REACTOR.setUseParentHandlers(true);
  }
}
