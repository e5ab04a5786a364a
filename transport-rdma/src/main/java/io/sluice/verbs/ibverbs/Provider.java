package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ibverbs.VerbsAbi.Context;
import io.sluice.verbs.ibverbs.VerbsAbi.Wc;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The vendor's library behind a device, and those of its quirks that no query reports.
 *
 * @param name such as {@code mlx5} or {@code rxe}
 * @param release the earliest rdma-core that it can be from, or 0 if unknown
 */
record Provider(String name, int release) {
  private static final Pattern FILE = Pattern.compile("lib(\\w+)(?:-rdmav(\\d+))?\\.so[^/]*$");
  private static final Set<String> BYPASSING = Set.of("mlx5", "mlx4", "efa");
  private static final Set<String> WITHOUT_SOLICITED_EVENTS = Set.of("siw", "mana", "efa");

  /** Finds the file that holds the context's functions. */
  static Provider of(Libraries libraries, long context) {
    return ofFile(libraries.fileOf(Context.POLL_CQ.get(context)));
  }

  static Provider ofFile(String path) {
    Matcher file = FILE.matcher(path);
    if (!file.find()) {
      return new Provider("unknown", 0);
    }
    return new Provider(file.group(1), file.group(2) == null ? 0 : Integer.parseInt(file.group(2)));
  }

  /**
   * Whether posting, polling and arming are known never to enter the kernel. bnxt_re, irdma and
   * cxgb4 usually stay out of it, but each has a path on which a post modifies the queue pair.
   */
  boolean bypassesKernel() {
    return BYPASSING.contains(name);
  }

  /**
   * Before rdma-core 59, rxe's extended poll overruns its ring and unlocks twice. In 44 its
   * extended post also gets the length of a list of buffers wrong.
   */
  boolean hasFaultyExtendedCalls() {
    return name.equals("rxe") && release < 59;
  }

  /** iWARP has immediates only as an extension. */
  boolean hasIwarpWriteImmediate() {
    return name.equals("irdma");
  }

  /**
   * siw never raises a solicited arm, and mana and efa refuse one, so there it must be an ordinary
   * one.
   */
  boolean hasSolicitedEvents() {
    return !WITHOUT_SOLICITED_EVENTS.contains(name);
  }

  /** mana grants any inline size, but ignores the flag and reads the buffer later, by its key. */
  boolean hasInline() {
    return !name.equals("mana");
  }

  /**
   * The completion flags that mean an invalidated key. rxe passes on the kernel's flag, whose value
   * in user space is {@code IBV_WC_IP_CSUM_OK}.
   */
  int invalidatedFlags() {
    return name.equals("rxe") ? Wc.WITH_INV | Wc.IP_CSUM_OK : Wc.WITH_INV;
  }

  /** mana has no datagram queue pairs outside the kernel. */
  boolean hasDatagrams() {
    return !name.equals("mana");
  }

  /** erdma gives EIO for every completion queue that it cannot make, usually for want of memory. */
  int completionQueueErrno(int errno) {
    return name.equals("erdma") && errno == Errno.EIO ? Errno.ENOMEM : errno;
  }

  /**
   * How many completions make a queue that maps more than 0x90000 bytes, or 0 if none is needed.
   * siw takes that offset for a failure, and would get it for every queue pair after about the
   * fiftieth.
   */
  int paddingCompletions() {
    return name.equals("siw") ? 1 << 15 : 0;
  }

  /** siw accepts a traffic class, but never gives it to its socket. */
  boolean hasTrafficClass() {
    return !name.equals("siw");
  }

  /** siw addresses a region by its virtual address, whatever was asked for. */
  boolean hasZeroBasedRegions() {
    return !name.equals("siw");
  }
}
