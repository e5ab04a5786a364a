package io.sluice.perf.doctor;

import io.sluice.perf.doctor.Finding.Status;
import java.util.Locale;

/** What is checked. The names are values in the JSON report. */
enum Check {
  JVM,
  LIBRARIES,
  PERMISSIONS,
  DEVICE,
  PORT,
  GID,
  MTU,
  NUMA,
  MEMLOCK,
  CONNECT,
  SMALL_MESSAGES,
  LARGE_MESSAGES,
  READ,
  WRITE;

  Finding ok(String detail) {
    return new Finding(this, null, Status.OK, detail, null);
  }

  Finding skipped(String why) {
    return new Finding(this, null, Status.SKIPPED, why, null);
  }

  Finding warning(String detail, String remedy) {
    return new Finding(this, null, Status.WARNING, detail, remedy);
  }

  Finding failed(String detail, String remedy) {
    return new Finding(this, null, Status.FAILED, detail, remedy);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
