package io.sluice.perf.doctor;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.perf.cli.Failure;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;

/** Whether this process can open the files in /dev/infiniband. */
final class PermissionCheck {
  private static final String IN_A_CONTAINER =
      "In a container, pass the devices in: --device /dev/infiniband in Docker, or an RDMA device plugin's resource in Kubernetes.";

  private PermissionCheck() {}

  static Finding ofConnectionManager(Host host) {
    return host.root().at("sys/class/misc/rdma_cm").exists()
        ? open(host, "rdma_cm")
        : notLoaded("the connection manager", "rdma_ucm");
  }

  static Finding ofDevice(Host host, KernelFile device) {
    return host.root().at("sys/class/infiniband_verbs").children().stream()
        .filter(uverbs -> uverbs.at("ibdev").text().equals(device.name()))
        .findFirst()
        .map(uverbs -> open(host, uverbs.name()))
        .orElseGet(() -> notLoaded("this device", "ib_uverbs"));
  }

  private static Finding notLoaded(String what, String module) {
    return Check.PERMISSIONS.failed(
        "The kernel does not offer " + what + " to programs.",
        "Run 'modprobe " + module + "' on the host, and add it to /etc/modules-load.d.");
  }

  /** Opens the file, because its mode says nothing of a cgroup or a security module. */
  private static Finding open(Host host, String name) {
    String file = "dev/infiniband/" + name;
    try {
      FileChannel.open(host.root().at(file).path(), READ, WRITE).close();
      return Check.PERMISSIONS.ok("/" + file + " opens.");
    } catch (NoSuchFileException e) {
      return Check.PERMISSIONS.failed(
          "/" + file + " is missing.", IN_A_CONTAINER + " On a host, run 'udevadm trigger'.");
    } catch (IOException e) {
      return Check.PERMISSIONS.failed(
          "/" + file + " does not open: " + Failure.reason(e) + ".",
          "Let this user read and write it: 'chmod 666 /"
              + file
              + "', or a udev rule. "
              + IN_A_CONTAINER);
    }
  }
}
