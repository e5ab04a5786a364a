package io.sluice.perf.doctor;

import io.sluice.verbs.LinkLayer;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;

/**
 * A port as sysfs shows it. That needs no provider and no permission, so a port's faults show even
 * while its device cannot be opened.
 *
 * @param gids the GID table, without its holes
 */
record RdmaPort(Host host, KernelFile device, KernelFile folder, List<GidEntry> gids) {
  private static final int ARPHRD_INFINIBAND = 32;
  private static final int GUID_DIGITS = 16;

  record GidEntry(String index, String gid, String type, String netdev) {
    /** On RoCE, a GID is an IP address. */
    InetAddress address() {
      return InetAddress.ofLiteral(gid);
    }
  }

  static RdmaPort read(Host host, KernelFile device, KernelFile folder) {
    List<GidEntry> gids =
        folder.at("gids").children().stream()
            .<GidEntry>mapMulti(
                (file, table) -> {
                  String gid = file.text();
                  if (!gid.matches("(fe80)?[0:]*")) {
                    table.accept(
                        new GidEntry(
                            file.name(),
                            gid,
                            folder.at("gid_attrs/types").at(file.name()).text(),
                            folder.at("gid_attrs/ndevs").at(file.name()).text()));
                  }
                })
            .toList();
    return new RdmaPort(host, device, folder, gids);
  }

  String name() {
    return device.name() + " port " + folder.name();
  }

  LinkLayer linkLayer() {
    if (device.at("node_type").label().equals("RNIC")) {
      return LinkLayer.IWARP;
    }
    return switch (folder.at("link_layer").text()) {
      case "Ethernet" -> LinkLayer.ROCE;
      case "InfiniBand" -> LinkLayer.INFINIBAND;
      default -> LinkLayer.EFA;
    };
  }

  /** The GIDs of a RoCE port that stand for an address that was given to it. */
  List<GidEntry> assignedGids() {
    return gids.stream().filter(entry -> isAssigned(entry.address())).toList();
  }

  /** Every interface has a link-local IPv6 address, whether or not anyone has set it up. */
  static boolean isAssigned(InetAddress address) {
    return !(address instanceof Inet6Address && address.isLinkLocalAddress());
  }

  /** The port's network interfaces, its own before the VLANs and bonds above it. */
  List<KernelFile> netdevs() {
    if (linkLayer() == LinkLayer.INFINIBAND) {
      return host.interfaces().children().stream().filter(this::isIpoibOnThisPort).toList();
    }
    List<String> named =
        gids.stream().map(GidEntry::netdev).filter(name -> !name.isEmpty()).toList();
    return (named.isEmpty() ? netdevsOfCard() : named.stream())
        .flatMap(this::withUppers)
        .distinct()
        .toList();
  }

  /** The name of the port's own interface, or a placeholder for a command to show. */
  String netdevName() {
    return netdevs().stream().map(KernelFile::name).findFirst().orElse("INTERFACE");
  }

  /** An IPoIB hardware address ends with its port's GUID, as the port's GIDs do. */
  private boolean isIpoibOnThisPort(KernelFile netdev) {
    String guid = guidIn(netdev.at("address").text());
    return netdev.at("type").number() == ARPHRD_INFINIBAND
        && gids.stream().anyMatch(entry -> guidIn(entry.gid()).equals(guid));
  }

  private static String guidIn(String address) {
    String digits = address.replace(":", "");
    return digits.substring(Math.max(0, digits.length() - GUID_DIGITS));
  }

  /** The kernel counts {@code dev_port} from 0, and RDMA ports from 1. */
  private Stream<String> netdevsOfCard() {
    return device.at("device/net").children().stream()
        .filter(netdev -> folder.name().equals(String.valueOf(netdev.at("dev_port").number() + 1)))
        .map(KernelFile::name);
  }

  private Stream<KernelFile> withUppers(String name) {
    KernelFile netdev = host.interfaces().at(name);
    return Stream.concat(
        Stream.of(netdev),
        netdev.children().stream()
            .map(KernelFile::name)
            .filter(link -> link.startsWith("upper_"))
            .flatMap(link -> withUppers(link.substring("upper_".length()))));
  }
}
