package io.sluice.verbs.ibverbs;

import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A native object of a fabric. It is destroyed once, never before the objects that use it, and its
 * address is not handed to C afterwards.
 */
abstract class Resource {
  final IbverbsFabric fabric;
  final Libraries libraries;
  final long pointer;
  private final String kind;
  private final List<Resource> used = new ArrayList<>();
  private final AtomicInteger users = new AtomicInteger();
  private boolean closed;

  Resource(IbverbsFabric fabric, String kind, long pointer, List<Resource> used) {
    this.fabric = fabric;
    this.kind = kind;
    this.pointer = pointer;
    libraries = fabric.libraries;
    used.forEach(this::use);
    fabric.resources.add(this);
  }

  /** Keeps {@code other} open for as long as this is. */
  final void use(Resource other) {
    used.add(other);
    other.users.incrementAndGet();
  }

  final boolean isUsed() {
    return users.get() > 0;
  }

  /** Frees the native object, or throws and leaves it as it was. */
  abstract void destroy();

  /** Narrows an object that a caller gave to this binding's own class. */
  static <T> T cast(Class<T> type, Object object) {
    if (!type.isInstance(object)) {
      throw new VerbsException(
          Reason.INVALID,
          "That object is from another kind of device. Use objects of one device together.");
    }
    return type.cast(object);
  }

  final boolean isClosed() {
    return closed;
  }

  /** The address to pass to C. Throws if the object is closed, since C would crash on it. */
  final long live() {
    if (closed) {
      throw new VerbsException(Reason.INVALID, "The " + kind + " is closed. Make a new one.");
    }
    return pointer;
  }

  public void close() {
    if (closed) {
      return;
    }
    if (isUsed()) {
      throw new VerbsException(
          Reason.BUSY, "The " + kind + " is still in use. Close what uses it first.");
    }
    destroy();
    markClosed();
  }

  /** Ends this object's life without freeing the native one. */
  final void markClosed() {
    closed = true;
    used.forEach(other -> other.users.decrementAndGet());
    fabric.resources.remove(this);
  }

  final void destroyWith(NativeFunction call) {
    checkDestroyed(call.symbol, libraries.attempt(call, pointer));
  }

  final void checkDestroyed(String function, int errno) {
    // EIO: the device was unplugged, and the kernel has already freed its objects.
    if (errno != 0 && errno != Errno.EIO) {
      // Some drivers report a bound window, which only they know of, as EINVAL.
      throw libraries.failure(
          "close the " + kind, function, errno == Errno.EINVAL ? Errno.EBUSY : errno);
    }
  }
}
