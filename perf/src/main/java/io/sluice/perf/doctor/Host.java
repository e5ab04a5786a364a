package io.sluice.perf.doctor;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * What the kernel says of a host.
 *
 * @param root the folder that holds sys, proc and dev
 * @param addresses gives the IP addresses of a network interface, which are in no file
 */
record Host(KernelFile root, Function<String, List<InetAddress>> addresses) {
  static Host local() {
    return new Host(new KernelFile(Path.of("/")), Host::localAddresses);
  }

  List<KernelFile> rdmaDevices() {
    return root.at("sys/class/infiniband").children();
  }

  KernelFile interfaces() {
    return root.at("sys/class/net");
  }

  KernelFile process() {
    return root.at("proc/self");
  }

  private static List<InetAddress> localAddresses(String name) {
    try {
      NetworkInterface found = NetworkInterface.getByName(name);
      return found == null ? List.of() : found.inetAddresses().toList();
    } catch (SocketException gone) {
      return List.of();
    }
  }
}
