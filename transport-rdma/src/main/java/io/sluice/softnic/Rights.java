package io.sluice.softnic;

import io.sluice.verbs.Access;
import java.util.Set;

/** Sets of {@link Access} as bits, which the data path can test in one step. */
@SuppressWarnings("EnumOrdinal")
final class Rights {
  static final int NONE = 0;
  static final int LOCAL_WRITE = bit(Access.LOCAL_WRITE);
  static final int REMOTE_WRITE = bit(Access.REMOTE_WRITE);
  static final int REMOTE_READ = bit(Access.REMOTE_READ);
  static final int REMOTE_ATOMIC = bit(Access.REMOTE_ATOMIC);
  static final int WINDOW_BIND = bit(Access.WINDOW_BIND);
  static final int ZERO_BASED = bit(Access.ZERO_BASED);
  static final int REMOTE = REMOTE_WRITE | REMOTE_READ | REMOTE_ATOMIC;

  private Rights() {}

  private static int bit(Access access) {
    return 1 << access.ordinal();
  }

  static int of(Set<Access> access) {
    return access.stream().mapToInt(Rights::bit).sum();
  }

  /**
   * Whether a peer with the {@code remote} rights could write what the {@code local} ones cannot.
   */
  static boolean exceed(int remote, int local) {
    return (remote & (REMOTE_WRITE | REMOTE_ATOMIC)) != 0 && (local & LOCAL_WRITE) == 0;
  }
}
