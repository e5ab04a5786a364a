package io.sluice.transport.session;

import io.sluice.verbs.MemoryRegion;

/**
 * Memory registered with one connection. It stays registered while its owner or any transfer holds
 * it.
 */
public final class Registration {
  private final Registrations owner;
  private final MemoryRegion region;
  final Runnable onReleased;
  private int holds = 1;

  Registration(Registrations owner, MemoryRegion region, Runnable onReleased) {
    this.owner = owner;
    this.region = region;
    this.onReleased = onReleased;
  }

  public MemoryRegion region() {
    return region;
  }

  /** Poller only. */
  public void hold() {
    holds++;
  }

  /** Poller only. */
  public void release() {
    if (--holds == 0) {
      // Nothing may be closed while completions are being polled.
      owner.poller.execute(() -> owner.release(this));
    }
  }
}
