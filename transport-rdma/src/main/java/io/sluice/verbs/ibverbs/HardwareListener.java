package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;

/** A listening {@code rdma_cm_id}. Its own events, such as DEVICE_REMOVAL, name its endpoint. */
final class HardwareListener implements Listener {
  private final HardwareEndpoint endpoint;
  private final Address address;

  HardwareListener(HardwareEndpoint endpoint, Address address) {
    this.endpoint = endpoint;
    this.address = address;
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close() {
    endpoint.close();
  }
}
