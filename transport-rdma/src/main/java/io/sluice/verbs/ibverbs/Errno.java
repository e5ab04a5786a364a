package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.ibverbs.Abi.constant;

import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import io.sluice.verbs.ibverbs.SystemAbi.Rlimit;
import java.lang.foreign.Arena;
import java.util.Arrays;

/** What each errno means to a user of the verbs. */
final class Errno {
  static final int EPERM = constant("EPERM", 1);
  static final int ENOENT = constant("ENOENT", 2);
  static final int EIO = constant("EIO", 5);
  static final int EBADF = constant("EBADF", 9);
  static final int ENOMEM = constant("ENOMEM", 12);
  static final int EACCES = constant("EACCES", 13);
  static final int EFAULT = constant("EFAULT", 14);
  static final int EBUSY = constant("EBUSY", 16);
  static final int ENODEV = constant("ENODEV", 19);
  static final int EINVAL = constant("EINVAL", 22);
  static final int ENFILE = constant("ENFILE", 23);
  static final int EMFILE = constant("EMFILE", 24);
  static final int ENOSPC = constant("ENOSPC", 28);
  static final int ENOSYS = constant("ENOSYS", 38);
  static final int EPROTONOSUPPORT = constant("EPROTONOSUPPORT", 93);
  static final int EOPNOTSUPP = constant("EOPNOTSUPP", 95);
  static final int EADDRINUSE = constant("EADDRINUSE", 98);
  static final int EADDRNOTAVAIL = constant("EADDRNOTAVAIL", 99);
  static final int ENETUNREACH = constant("ENETUNREACH", 101);
  static final int ECONNRESET = constant("ECONNRESET", 104);
  static final int ETIMEDOUT = constant("ETIMEDOUT", 110);
  static final int ECONNREFUSED = constant("ECONNREFUSED", 111);
  static final int EHOSTUNREACH = constant("EHOSTUNREACH", 113);

  static final String CHECK_ADDRESS =
      "No RDMA device owns or reaches that address. Use an address on an interface that `rdma link`"
          + " lists (not 127.0.0.1), or a tcp:// address.";

  private Errno() {}

  static VerbsException.Reason reason(int errno) {
    if (isOneOf(errno, ENOMEM, ENOSPC, EMFILE, ENFILE)) {
      return Reason.LIMIT_REACHED;
    } else if (isOneOf(errno, EPERM, EACCES)) {
      return Reason.NOT_PERMITTED;
    } else if (isOneOf(errno, EOPNOTSUPP, EPROTONOSUPPORT, ENOSYS)) {
      return Reason.UNSUPPORTED;
    } else if (isOneOf(errno, EADDRNOTAVAIL, ENODEV, ENETUNREACH, EHOSTUNREACH)) {
      return Reason.ADDRESS_UNAVAILABLE;
    } else if (isOneOf(errno, EINVAL, EFAULT, EBADF)) {
      return Reason.INVALID;
    } else if (errno == EADDRINUSE) {
      return Reason.ADDRESS_IN_USE;
    }
    return errno == EBUSY ? Reason.BUSY : Reason.FAILED;
  }

  static String remedy(int errno, Libraries libraries) {
    if (isOneOf(errno, EMFILE, ENFILE)) {
      return "Close something, or raise the limit on open files (ulimit -n).";
    } else if (errno == EFAULT) {
      return "The memory must be mapped, and writable if the device may write it. A file mapped"
          + " for writing can be pinned only on tmpfs or hugetlbfs.";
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
