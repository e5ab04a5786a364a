package io.sluice.perf.doctor;

import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Version;
import io.sluice.perf.devices.Listing;
import io.sluice.perf.doctor.Finding.Status;
import io.sluice.verbs.Address;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Everything that one run found, in the shape of its JSON. */
record Report(
    int format,
    Versions versions,
    @Nullable String address,
    boolean passed,
    List<Finding> checks,
    @Nullable Listing listing) {
  private static final int FORMAT = 1;

  record Versions(String sluice, String jvm, String kernel) {}

  static Report of(@Nullable Address address, List<Finding> checks, @Nullable Listing listing) {
    return new Report(
        FORMAT,
        new Versions(
            Version.number(),
            System.getProperty("java.vm.name") + " " + Runtime.version(),
            Formats.format(
                "%s %s %s",
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"))),
        Objects.toString(address, null),
        checks.stream().noneMatch(Finding::failed),
        checks,
        listing);
  }

  String summary() {
    return Formats.format(
        "%n%d ok, %d with a warning, %d failed, %d skipped.%s",
        count(Status.OK),
        count(Status.WARNING),
        count(Status.FAILED),
        count(Status.SKIPPED),
        address == null && passed
            ? " To check the fabric too, start 'sluice serve ADDRESS' on another host and run 'sluice doctor ADDRESS'."
            : "");
  }

  private long count(Status status) {
    return checks.stream().filter(finding -> finding.status() == status).count();
  }
}
