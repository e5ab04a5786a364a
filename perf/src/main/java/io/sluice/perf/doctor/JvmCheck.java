package io.sluice.perf.doctor;

import io.sluice.fabrics.Fabrics;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.VerbsException;

/** Whether the JVM has the flags that Sluice needs. */
final class JvmCheck {
  private JvmCheck() {}

  /** Must precede any native call, since the JVM grants native access once it has warned of one. */
  static Finding run() {
    boolean nativeAccess = Fabrics.class.getModule().isNativeAccessEnabled();
    try {
      // This fabric needs nothing of the host, so only a flag can be missing.
      Fabrics.open(Scheme.SIM).close();
    } catch (VerbsException e) {
      return Check.JVM.failed("No device can be opened in this JVM.", e.getMessage() + ".");
    }
    return nativeAccess
        ? Check.JVM.ok("Java " + Runtime.version() + ", with the flags that Sluice needs.")
        : Check.JVM.warning(
            "Native access is not enabled, so the JVM warns of the RDMA libraries or refuses them.",
            "Start java with --enable-native-access=ALL-UNNAMED.");
  }
}
