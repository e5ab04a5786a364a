package io.sluice.perf.doctor;

import io.sluice.perf.devices.Listing;
import io.sluice.perf.devices.Listing.Found;
import io.sluice.verbs.Feature;
import java.util.Map;
import java.util.Optional;

/** Whether the verbs can use a device that the kernel has. */
final class DeviceCheck {
  /** Ethernet drivers whose cards may have RDMA, and the module that adds it. */
  private static final Map<String, String> RDMA_MODULES =
      Map.of(
          "mlx5_core", "mlx5_ib",
          "mlx4_core", "mlx4_ib",
          "ice", "irdma",
          "i40e", "irdma",
          "bnxt_en", "bnxt_re",
          "cxgb4", "iw_cxgb4",
          "qede", "qedr",
          "mana", "mana_ib");

  private DeviceCheck() {}

  static Optional<Found> listed(Listing listing, KernelFile device) {
    return listing.devices().stream()
        .filter(found -> found.scheme().equals("rdma") && found.name().equals(device.name()))
        .findFirst();
  }

  /** Needs the libraries and the permissions to be in order, as it blames what is left. */
  static Finding run(Listing listing, KernelFile device) {
    return listed(listing, device)
        .map(found -> opened(found, device))
        .orElseGet(() -> leftOut(listing, device));
  }

  static Finding noneIn(Host host) {
    for (KernelFile netdev : host.interfaces().children()) {
      String driver = netdev.at("device/driver").linkName();
      String module = RDMA_MODULES.get(driver);
      if (module != null) {
        return Check.DEVICE.failed(
            "The kernel has no RDMA device, though "
                + netdev.name()
                + " is driven by "
                + driver
                + ".",
            "Run 'modprobe "
                + module
                + "'. If no device comes, see dmesg, and whether the card has RDMA enabled in its firmware.");
      }
    }
    return Check.DEVICE.failed(
        "The kernel has no RDMA device.",
        "Load the card's driver, or in a container pass the device in. With no card, use shm:// or tcp://, or add a software device: 'rdma link add rxe0 type rxe netdev INTERFACE'.");
  }

  private static Finding opened(Found found, KernelFile device) {
    if (!found.capabilities().has(Feature.RELIABLE_CONNECTION)) {
      return Check.DEVICE.failed(
          "It has no reliable connections, which Sluice needs.",
          "Use another device, or a tcp:// address.");
    }
    String firmware = device.at("fw_ver").text();
    return Check.DEVICE.ok(
        "It opens, as "
            + found.capabilities().linkLayer()
            + driverOf(device)
            + (firmware.isEmpty() ? "" : ", firmware " + firmware)
            + ".");
  }

  private static Finding leftOut(Listing listing, KernelFile device) {
    // When no device works there is no fabric to ask, and its refusal names each one instead.
    String refusal = listing.unavailable().getOrDefault("rdma", "");
    String reason =
        listing
            .unusable()
            .getOrDefault(device.name(), refusal.contains(device.name() + ": ") ? refusal : "");
    return reason.isEmpty()
        ? Check.DEVICE.failed(
            "The kernel has it" + driverOf(device) + ", but libibverbs has no provider for it.",
            "Install its provider: the package ibverbs-providers on Debian, libibverbs on Red Hat, or the vendor's. If that is there, 'ibv_devices' says why it does not load.")
        : Check.DEVICE.failed(
            reason,
            "See dmesg and 'ibv_devinfo -d "
                + device.name()
                + "', then reload its driver or reset the card.");
  }

  private static String driverOf(KernelFile device) {
    String driver = device.at("device/driver").linkName();
    return driver.isEmpty() ? "" : ", with the driver " + driver;
  }
}
