package io.sluice.perf;

import io.sluice.fabrics.Fabrics;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.ResultPrinter;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Device;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Port;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sluice devices}. Having no RDMA device is an answer, not a failure. */
@Command(name = "devices", description = "List devices, ports, GIDs and limits.")
final class DevicesCommand implements Runnable {
  private static final long UNLIMITED = -1;

  private record Listing(
      List<Found> devices,
      Map<String, String> unavailable,
      Map<String, String> unusable,
      @Nullable Long memlockBytes) {}

  private record Found(
      String scheme,
      String name,
      String forkSafety,
      Capabilities capabilities,
      List<FoundPort> ports) {}

  private record FoundPort(
      int number, boolean active, int mtuBytes, int lid, List<FoundGid> gids) {}

  private record FoundGid(int index, String gid, String type) {}

  @Mixin private ResultPrinter output = new ResultPrinter();

  @Override
  public void run() {
    List<Found> devices = new ArrayList<>();
    Map<String, String> unavailable = new LinkedHashMap<>();
    Map<String, String> unusable = new LinkedHashMap<>();
    for (Scheme scheme : Scheme.values()) {
      try (Fabric fabric = Fabrics.open(scheme)) {
        fabric.devices().forEach(device -> devices.add(found(scheme, device)));
        unusable.putAll(fabric.unusableDevices());
        if (fabric.devices().isEmpty()) {
          unavailable.put(
              scheme.toString(),
              "The library found no device. Load the NIC's driver, or use shm:// or tcp://.");
        }
      } catch (VerbsException e) {
        unavailable.put(scheme.toString(), String.valueOf(e.getMessage()));
      }
    }
    Listing listing = new Listing(devices, unavailable, unusable, memlockBytes());
    output.result(listing, describe(listing));
  }

  private static Found found(Scheme scheme, Device device) {
    return new Found(
        scheme.toString(),
        device.name(),
        device.forkSafety().name(),
        device.capabilities(),
        device.ports().stream().map(DevicesCommand::found).toList());
  }

  private static FoundPort found(Port port) {
    return new FoundPort(
        port.number(),
        port.active(),
        port.mtuBytes(),
        port.lid(),
        port.gids().stream()
            .map(entry -> new FoundGid(entry.index(), entry.gid().toString(), entry.type().name()))
            .toList());
  }

  private static @Nullable Long memlockBytes() {
    try {
      return Files.readAllLines(Path.of("/proc/self/limits")).stream()
          .filter(line -> line.startsWith("Max locked memory"))
          .map(line -> line.split(" +", -1)[3])
          .map(soft -> soft.equals("unlimited") ? UNLIMITED : Long.parseLong(soft))
          .findFirst()
          .orElse(null);
    } catch (IOException notLinux) {
      return null;
    }
  }

  private static String describe(Listing listing) {
    StringBuilder text = new StringBuilder();
    listing
        .unavailable()
        .forEach(
            (scheme, why) ->
                text.append(Formats.format("%s://  unavailable%n  %s%n%n", scheme, why)));
    listing
        .unusable()
        .forEach(
            (name, why) ->
                text.append(Formats.format("rdma://  %s, left out%n  %s%n%n", name, why)));
    for (Found device : listing.devices()) {
      Capabilities can = device.capabilities();
      text.append(
          Formats.format(
              "%s://  %s, %s%n",
              device.scheme(),
              device.name(),
              device.scheme().equals("rdma") ? can.linkLayer() : "a software NIC"));
      text.append(
          Formats.format(
              "  limits    queue depth %,d, completions %,d, buffers %d, reads in flight %d, message %s%n",
              can.maxQueueDepth(),
              can.maxCompletions(),
              can.maxBuffers(),
              can.maxReadsInFlight(),
              Formats.bytes(can.maxMessageBytes())));
      text.append(
          Formats.format(
              "  features  %s%n",
              can.features().stream()
                  .map(feature -> feature.name().toLowerCase(Locale.ROOT))
                  .collect(Collectors.joining(" "))
                  .replaceAll("(.{1,80})(?: |$)", "$1\n            ")
                  .strip()));
      for (FoundPort port : device.ports()) {
        text.append(
            Formats.format(
                "  port %-4d %s, MTU %d, LID %d%n",
                port.number(), port.active() ? "active" : "down", port.mtuBytes(), port.lid()));
        port.gids()
            .forEach(
                gid ->
                    text.append(
                        Formats.format(
                            "    GID %-3d %s %s%n", gid.index(), gid.gid(), gid.type())));
      }
      text.append('\n');
    }
    Long memlock = listing.memlockBytes();
    return text
        + "memlock limit: "
        + (memlock == null
            ? "unknown"
            : memlock == UNLIMITED
                ? "unlimited"
                : Formats.bytes(memlock.doubleValue())
                    + ". It caps the memory that rdma:// can register; ulimit -l raises it.");
  }
}
