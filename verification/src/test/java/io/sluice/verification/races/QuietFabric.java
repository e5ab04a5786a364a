package io.sluice.verification.races;

import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Address;
import io.sluice.verbs.Device;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.EventHandler;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ServiceType;
import java.time.Duration;
import java.util.List;

/** A fabric with no device, which only notes a wake-up. */
public final class QuietFabric implements Fabric {
  public final Poller poller = new Poller(this, () -> 0);
  boolean woken;

  /** Makes the caller the poller's thread, for a few turns. */
  public void drive(int turns) {
    poller.onStart();
    for (int turn = 0; turn < turns; turn++) {
      poller.doWork();
    }
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wakeUp() {
    woken = true;
  }

  @Override
  public int progress() {
    return 0;
  }

  @Override
  public int pollEvents(EventHandler handler) {
    return 0;
  }

  @Override
  public List<Device> devices() {
    return List.of();
  }

  @Override
  public Listener listen(Address address, int backlog, ServiceType type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Endpoint resolve(Address peer, Duration timeout, ServiceType type) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Endpoint adopt(Endpoint.Detached endpoint) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
