package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;

/** A listening {@code rdma_cm_id}. Its own events, such as DEVICE_REMOVAL, name its endpoint. */
record HardwareListener(HardwareEndpoint endpoint, Address address) implements Listener {

  @Override
  public void close() {
    endpoint.close();
  }
}
