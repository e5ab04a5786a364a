package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.ibverbs.Abi.constant;

import io.sluice.verbs.VerbsException.Reason;
import io.sluice.verbs.ibverbs.SystemAbi.Rlimit;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What each errno means to a user of the verbs. */
final class Errno {
  private static final Map<Integer, Reason> REASONS = new HashMap<>();

  /** Stands for the errno of a call that failed and set none. */
  static final int NOT_SET = Integer.MAX_VALUE;

  static final int EPERM = declare("EPERM", 1, Reason.NOT_PERMITTED);
  static final int ENOENT = constant("ENOENT", 2);
  static final int EINTR = constant("EINTR", 4);
  static final int EIO = constant("EIO", 5);
  static final int EBADF = declare("EBADF", 9, Reason.INVALID);
  static final int ENOMEM = declare("ENOMEM", 12, Reason.LIMIT_REACHED);
  static final int EACCES = declare("EACCES", 13, Reason.NOT_PERMITTED);
  static final int EFAULT = declare("EFAULT", 14, Reason.INVALID);
  static final int EBUSY = declare("EBUSY", 16, Reason.BUSY);
  static final int ENODEV = declare("ENODEV", 19, Reason.ADDRESS_UNAVAILABLE);
  static final int EINVAL = declare("EINVAL", 22, Reason.INVALID);
  static final int ENFILE = declare("ENFILE", 23, Reason.LIMIT_REACHED);
  static final int EMFILE = declare("EMFILE", 24, Reason.LIMIT_REACHED);
  static final int ENOSPC = declare("ENOSPC", 28, Reason.LIMIT_REACHED);
  static final int ENOSYS = declare("ENOSYS", 38, Reason.UNSUPPORTED);
  static final int EPROTONOSUPPORT = declare("EPROTONOSUPPORT", 93, Reason.UNSUPPORTED);
  static final int EOPNOTSUPP = declare("EOPNOTSUPP", 95, Reason.UNSUPPORTED);
  static final int EADDRINUSE = declare("EADDRINUSE", 98, Reason.ADDRESS_IN_USE);
  static final int EADDRNOTAVAIL = declare("EADDRNOTAVAIL", 99, Reason.ADDRESS_UNAVAILABLE);
  static final int ENETUNREACH = declare("ENETUNREACH", 101, Reason.ADDRESS_UNAVAILABLE);
  static final int ECONNRESET = constant("ECONNRESET", 104);
  static final int ETIMEDOUT = constant("ETIMEDOUT", 110);
  static final int ECONNREFUSED = constant("ECONNREFUSED", 111);
  static final int EHOSTUNREACH = declare("EHOSTUNREACH", 113, Reason.ADDRESS_UNAVAILABLE);

  static final String CHECK_ADDRESS =
      "No RDMA device owns or reaches that address. Use an address on an interface that `rdma link`"
          + " lists (not 127.0.0.1), or a tcp:// address.";

  private Errno() {}

  private static int declare(String name, int errno, Reason reason) {
    REASONS.put(errno, reason);
    return constant(name, errno);
  }

  static Reason reason(int errno) {
    return REASONS.getOrDefault(errno, Reason.FAILED);
  }

  static String remedy(int errno, Libraries libraries) {
    if (isOneOf(errno, EMFILE, ENFILE)) {
      return "Close something, or raise the limit on open files (ulimit -n).";
    } else if (errno == EFAULT) {
      return "The memory must be mapped, and writable if the device may write it. A file mapped"
          + " for writing can be pinned only on tmpfs or hugetlbfs.";
    } else if (errno == EIO) {
      return "The device failed or was removed. The kernel's log (dmesg) may say more.";
    } else if (isOneOf(errno, ENOMEM, EPERM)) {
      return lockedMemoryRemedy(libraries);
    }
    return switch (reason(errno)) {
      case LIMIT_REACHED -> "Close something, or ask for less.";
      case NOT_PERMITTED ->
          "Check the permissions of /dev/infiniband; a port below 1024 needs privilege.";
      case UNSUPPORTED -> "The device or its driver lacks this: do without, or use another.";
      case ADDRESS_UNAVAILABLE -> CHECK_ADDRESS;
      case ADDRESS_IN_USE -> "Stop the other listener, or choose another port.";
      case BUSY -> "Close what still uses it, such as a bound window, first.";
      case INVALID ->
          "Check the arguments against the device's capabilities and the object's state.";
      case NO_DEVICE, FAILED -> "The kernel's log (dmesg) may say more.";
    };
  }

  private static String lockedMemoryRemedy(Libraries libraries) {
    try (Arena arena = Arena.ofConfined()) {
      long limit = Struct.allocate(arena, Rlimit.SIZE);
      libraries.call(NativeFunction.GETRLIMIT, Rlimit.RLIMIT_MEMLOCK, limit);
      long bytes = Rlimit.RLIM_CUR.get(limit);
      return bytes < 0
          ? "Locked memory is unlimited, so the limit is the host's or the device's: ask for less."
          : ("This process may lock %d KiB of memory in all. Use less, or raise the limit: ulimit -l"
                  + " unlimited, LimitMEMLOCK=infinity under systemd, or --ulimit memlock=-1 in"
                  + " Docker.")
              .formatted(bytes / 1024);
    }
  }

  static boolean isOneOf(int errno, int... candidates) {
    return Arrays.stream(candidates).anyMatch(candidate -> candidate == errno);
  }
}
