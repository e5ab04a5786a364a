package io.sluice.softnic;

import io.sluice.verbs.Feature;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Something made from a fabric. It cannot close while another resource uses it. */
abstract class SoftResource {
  final SoftFabric fabric;
  private final String kind;
  private final List<SoftResource> used = new ArrayList<>(0);
  private boolean closed;

  /** How many open resources use this one. The users of a region are its bound windows. */
  int users;

  SoftResource(SoftFabric fabric, String kind) {
    this.fabric = fabric;
    this.kind = kind;
  }

  /** Adds this to the fabric's open resources, and keeps {@code others} from closing before it. */
  final void open(SoftResource... others) {
    synchronized (fabric.lock) {
      for (SoftResource other : others) {
        other.users++;
        used.add(other);
      }
      fabric.resources.add(this);
    }
  }

  final boolean isClosed() {
    return closed;
  }

  final void checkOpen() {
    if (closed) {
      throw SoftFabric.invalid("The " + kind + " is closed. Make a new one.");
    }
  }

  final void require(Feature feature) {
    fabric.device.capabilities().require(feature);
  }

  /** Runs a verb through {@link SoftFabric#call}, unless this resource is closed. */
  final <T> T call(Verb verb, Supplier<T> action) {
    return fabric.call(
        verb,
        () -> {
          checkOpen();
          return action.get();
        });
  }

  final void run(Verb verb, Runnable action) {
    fabric.run(
        verb,
        () -> {
          checkOpen();
          action.run();
        });
  }

  public final void close() {
    synchronized (fabric.lock) {
      if (closed) {
        return;
      }
      if (users > 0) {
        throw new VerbsException(
            VerbsException.Reason.BUSY,
            "The " + kind + " is still in use. Close what was made from it or bound to it first.");
      }
      fabric.run(Verb.CLOSE, this::destroy);
    }
  }

  /** Closes it even if it is still in use. */
  final void destroy() {
    synchronized (fabric.lock) {
      if (!closed) {
        closed = true;
        used.forEach(other -> other.users--);
        fabric.resources.remove(this);
        release();
      }
    }
  }

  /** Frees what the subclass holds. */
  void release() {}

  /** Whether, through this resource, the NIC may yet read or write any of {@code memory}. */
  boolean reaches(MemorySegment memory) {
    return false;
  }

  @Override
  public String toString() {
    return kind;
  }
}
