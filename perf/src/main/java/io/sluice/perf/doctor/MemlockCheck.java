package io.sluice.perf.doctor;

import io.sluice.perf.cli.Formats;
import io.sluice.perf.devices.Memlock;
import java.math.BigInteger;

/** How many connections fit the limit on locked memory. */
final class MemlockCheck {
  /** What one end registers with the default settings, in whole pages of 4 KiB. */
  static final long CONNECTION_BYTES = 652 << 10;

  /** A poller's first completion queue, which is locked too. */
  private static final long QUEUE_BYTES = 32 << 10;

  /** The default of {@code maxConnections}: a limit that holds so many is never met first. */
  private static final long AMPLE_CONNECTIONS = 4096;

  private static final int CAP_IPC_LOCK = 14;
  private static final String RAISE =
      "Raise it: 'ulimit -l unlimited' (with '* - memlock unlimited' in /etc/security/limits.conf if that is refused), LimitMEMLOCK=infinity under systemd, or --ulimit memlock=-1 in Docker.";

  private MemlockCheck() {}

  static Finding run(Host host) {
    Long limit = Memlock.bytes(host.process().at("limits").path());
    if (limit == null) {
      return Check.MEMLOCK.skipped("/proc/self/limits does not give the limit.");
    }
    if (limit == Memlock.UNLIMITED) {
      return Check.MEMLOCK.ok("Unlimited.");
    }
    long connections = Math.max(0, limit - QUEUE_BYTES) / CONNECTION_BYTES;
    String detail =
        Formats.format(
            "%s holds %s with the default settings, at %s each.",
            Formats.bytes(limit.doubleValue()),
            connections == 0
                ? "no connection"
                : "about "
                    + Formats.count(connections)
                    + (connections == 1 ? " connection" : " connections"),
            Formats.bytes(CONNECTION_BYTES));
    if (connections >= AMPLE_CONNECTIONS) {
      return Check.MEMLOCK.ok(detail);
    }
    if (isExempt(host.process())) {
      return Check.MEMLOCK.ok(
          "CAP_IPC_LOCK lifts the limit for this process. Without it, " + detail);
    }
    return connections == 0
        ? Check.MEMLOCK.failed(detail, RAISE)
        : Check.MEMLOCK.warning(detail + " Regions count too.", RAISE);
  }

  /** The capability counts only in the first user namespace, so not in a rootless container. */
  private static boolean isExempt(KernelFile process) {
    KernelFile users = process.at("uid_map");
    return new BigInteger("0" + process.at("status").field("CapEff"), 16).testBit(CAP_IPC_LOCK)
        && (!users.exists() || users.text().matches("0 +0 +4294967295"));
  }
}
