package io.sluice.verbs.ibverbs;

import io.sluice.verbs.AddressHandle;
import java.util.List;

/** An {@code ibv_ah}. */
final class HardwareAddressHandle extends Resource implements AddressHandle {
  private final HardwareDevice device;

  HardwareAddressHandle(HardwareDomain domain, long pointer) {
    super(domain.fabric, "address handle", pointer, List.of(domain));
    device = domain.device;
  }

  boolean serves(HardwareDevice sender) {
    return !isClosed() && device.equals(sender);
  }

  @Override
  void destroy() {
    destroyWith(NativeFunction.IBV_DESTROY_AH);
  }
}
