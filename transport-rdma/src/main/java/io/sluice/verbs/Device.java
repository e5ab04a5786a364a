package io.sluice.verbs;

import java.util.List;

/** An RDMA NIC, real or in software. A fabric gives one instance per NIC. */
public interface Device {
  /** The name, such as {@code mlx5_0} or {@code shm}. */
  String name();

  /** What the device can do, and its limits. */
  Capabilities capabilities();

  /** The ports, as they are now. */
  List<Port> ports();

  /** Whether registered memory survives a {@code fork}. */
  ForkSafety forkSafety();

  /** Allocates a protection domain. */
  ProtectionDomain allocateDomain();

  /** Creates a queue that holds at least {@code capacity} completions. Overrunning it ruins it. */
  CompletionQueue createCompletionQueue(int capacity);

  /** The same, polled through {@code ibv_start_poll}. Needs {@link Feature#EXTENDED_POLL}. */
  CompletionQueue createExtendedCompletionQueue(int capacity);

  /** The answers of {@code ibv_is_fork_initialized}. */
  enum ForkSafety {
    /** A child may disturb registered memory; set {@code RDMAV_FORK_SAFE=1} to prevent it. */
    DISABLED,
    /** The library keeps registered memory out of children. */
    ENABLED,
    /** The kernel or the device needs no precaution. */
    UNNEEDED
  }
}
