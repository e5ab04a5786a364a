package io.sluice.internal.node;

import io.netty.handler.ssl.SslContext;
import io.sluice.fabrics.Fabrics;
import io.sluice.fabrics.TlsFabrics;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.Scheme;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The settings that say how a node's devices are opened. */
public record Devices(
    @Nullable SslContext clientTls,
    @Nullable SslContext serverTls,
    @Nullable Path shmDirectory,
    RdmaOptions rdma) {

  Fabric open(Scheme scheme) {
    if (scheme == Scheme.RDMA) {
      return Fabrics.openRdma(rdma);
    }
    if (scheme == Scheme.TCP && (clientTls != null || serverTls != null)) {
      return TlsFabrics.open(clientTls, serverTls);
    }
    return scheme == Scheme.SHM && shmDirectory != null
        ? Fabrics.openShm(shmDirectory)
        : Fabrics.open(scheme);
  }
}
