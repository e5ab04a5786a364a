package io.sluice.verbs.ibverbs;

import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The process's RDMA devices. librdmacm opens each once and hands that context to every connection,
 * so all fabrics share them, and they stay open until the process ends.
 */
final class NicRegistry {
  private static @Nullable NicRegistry system;

  final Libraries libraries;
  private final Map<Long, Nic> nics = new HashMap<>();

  NicRegistry(Libraries libraries) {
    this.libraries = libraries;
  }

  static synchronized NicRegistry system() {
    if (system == null) {
      system = new NicRegistry(new Libraries("libibverbs.so.1", "librdmacm.so.1", "libefa.so.1"));
    }
    return system;
  }

  /** The devices present now. */
  synchronized List<Nic> nics() {
    long list = libraries.call(NativeFunction.RDMA_GET_DEVICES, 0);
    if (list == 0) {
      return List.of();
    }
    int known = nics.size();
    try {
      List<Nic> present = new ArrayList<>();
      for (long at = list; Struct.POINTER.get(at) != 0; at += Struct.POINTER_SIZE) {
        present.add(
            nics.computeIfAbsent(Struct.POINTER.get(at), context -> new Nic(libraries, context)));
      }
      return present;
    } finally {
      // A list that brought a new device is kept: its reference is what holds the context open.
      if (nics.size() == known) {
        libraries.call(NativeFunction.RDMA_FREE_DEVICES, list);
      }
    }
  }

  /** Says why {@link #nics} found none. */
  VerbsException noDevice() {
    long list = libraries.call(NativeFunction.IBV_GET_DEVICE_LIST, 0);
    boolean present = list != 0 && Struct.POINTER.get(list) != 0;
    if (list != 0) {
      libraries.call(NativeFunction.IBV_FREE_DEVICE_LIST, list);
    }
    return new VerbsException(
        Reason.NO_DEVICE,
        present
            ? "This host has an RDMA device, but it could not be opened. Load the connection"
                + " manager (modprobe rdma_ucm), and give this process access to all of"
                + " /dev/infiniband."
            : "This host has no RDMA device, or its provider (package ibverbs-providers) is missing."
                + " Use a shm:// or tcp:// address, or add a software device: rdma link add rxe0"
                + " type rxe netdev eth0.");
  }
}
