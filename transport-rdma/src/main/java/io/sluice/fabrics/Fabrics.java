package io.sluice.fabrics;

import io.sluice.softnic.SoftFabric;
import io.sluice.softnic.shm.ShmDirectory;
import io.sluice.softnic.shm.ShmWire;
import io.sluice.softnic.sim.Network;
import io.sluice.softnic.sim.SimHost;
import io.sluice.softnic.tcp.SocketTransport;
import io.sluice.softnic.tcp.TcpWire;
import io.sluice.softnic.wire.Wire;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.ibverbs.IbverbsFabric;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;

/** Opens a {@link Fabric}. There is no fallback: each scheme gives its own device, or fails. */
public final class Fabrics {
  private static final SimHost THIS_JVM =
      new Network(0, System::nanoTime, NicProfile.ROCE.model, true).host("jvm");

  private Fabrics() {}

  /**
   * Opens the fabric of {@code scheme}.
   *
   * <p>{@code shm} peers meet in the directory that the system property {@code sluice.shm.dir} or
   * the variable {@code SLUICE_SHM_DIR} names, or else in {@code /dev/shm/sluice-USER}. All {@code
   * sim} fabrics opened here share one network, which runs in real time and has no faults.
   *
   * @throws VerbsException if the device, a library or a JVM flag that it needs is missing
   */
  public static Fabric open(Scheme scheme) {
    checkJvmFlags();
    return switch (scheme) {
      case RDMA -> openRdma(RdmaOptions.NONE);
      case TCP -> software(() -> new TcpWire(SocketTransport.best(), null));
      case SHM -> software(() -> new ShmWire(ShmDirectory.configured()));
      case SIM -> THIS_JVM.open(() -> {});
    };
  }

  /** Opens an {@code rdma} fabric whose connections all have {@code options}. */
  public static Fabric openRdma(RdmaOptions options) {
    checkJvmFlags();
    return IbverbsFabric.open(options);
  }

  /** Opens an {@code shm} fabric whose peers meet in {@code directory}, best on a tmpfs. */
  public static Fabric openShm(Path directory) {
    return software(() -> new ShmWire(ShmDirectory.at(directory)));
  }

  static Fabric software(Supplier<Wire> wire) {
    checkJvmFlags();
    return new SoftFabric(wire.get());
  }

  /** Agrona needs the JDK's own Unsafe, and without it fails far from the cause. */
  static void checkJvmFlags() {
    Module agrona = UnsafeBuffer.class.getModule();
    if (!Object.class.getModule().isExported("jdk.internal.misc", agrona)) {
      throw new VerbsException(
          VerbsException.Reason.NO_DEVICE,
          "Sluice needs a JVM flag: start java with --add-opens java.base/jdk.internal.misc="
              + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED"));
    }
  }
}
