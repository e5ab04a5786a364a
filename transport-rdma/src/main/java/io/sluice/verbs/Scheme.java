package io.sluice.verbs;

import java.util.Locale;

/** The kind of device that an {@link Address} selects. */
public enum Scheme {
  /** InfiniBand, RoCE or iWARP, through libibverbs and librdmacm. */
  RDMA,
  /** The software NIC over shared memory, between processes on one host. */
  SHM,
  /** The software NIC over TCP. */
  TCP,
  /** The software NIC in this JVM's memory, for tests. */
  SIM;

  /** Whether addresses have a host and a port, rather than a name. */
  public boolean hasPort() {
    return this == RDMA || this == TCP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
