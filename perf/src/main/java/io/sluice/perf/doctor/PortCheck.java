package io.sluice.perf.doctor;

import io.sluice.verbs.LinkLayer;
import java.util.List;

/** Whether a port is active, and otherwise what holds it down. */
final class PortCheck {
  private static final int IFF_UP = 1;

  private PortCheck() {}

  static Finding run(RdmaPort port) {
    String state = port.folder().at("state").label();
    String physical = port.folder().at("phys_state").label();
    if (state.equals("ACTIVE")) {
      return Check.PORT.ok(
          "Active, with a nominal rate of " + port.folder().at("rate").text() + ".");
    }
    if (state.isEmpty()) {
      return Check.PORT.failed(
          "The driver does not give its state.",
          "See dmesg, then reload the driver or reset the card.");
    }
    return Check.PORT.failed(
        "Its state is " + state + ", and its physical state is " + physical + ".",
        remedy(port, physical));
  }

  private static String remedy(RdmaPort port, String physical) {
    String cable = "There is no link. Check the cable, the transceivers and the switch's port.";
    if (port.linkLayer() == LinkLayer.INFINIBAND) {
      return switch (physical) {
        case "LinkUp" ->
            "No subnet manager has set it up. Start opensm on one host of the fabric, or the switch's own.";
        case "Disabled" -> "Enable it with ibportstate.";
        default -> cable;
      };
    }
    // An Ethernet port can be "Disabled" with no carrier too, so only its interface tells which.
    List<KernelFile> netdevs = port.netdevs();
    return !netdevs.isEmpty() && (netdevs.getFirst().at("flags").number() & IFF_UP) != 0
        ? cable
        : "Bring its interface up: 'ip link set " + port.netdevName() + " up'.";
  }
}
