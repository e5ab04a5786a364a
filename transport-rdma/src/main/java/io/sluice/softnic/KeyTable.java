package io.sluice.softnic;

import io.sluice.verbs.VerbsException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A device's keys. They count upward, so a revoked key names nothing until 2^32 more have been
 * spent, and a domain that lives that long gets no more. Changed under the fabric's lock, and read
 * without it.
 */
final class KeyTable {
  private volatile AtomicReferenceArray<@Nullable Grant> slots = new AtomicReferenceArray<>(64);
  private long serial;
  private int size;

  KeyTable(int firstKey) {
    serial = Integer.toUnsignedLong(firstKey);
  }

  /** The number of the latest key, in 64 bits so that it never wraps. */
  long serial() {
    return serial;
  }

  /** Adds a grant for a domain that was made when {@link #serial} was {@code domainSerial}. */
  Grant add(long domainSerial, IntFunction<Grant> withKey) {
    if (size >= slots.length() / 2) {
      grow();
    }
    AtomicReferenceArray<@Nullable Grant> table = slots;
    int mask = table.length() - 1;
    do {
      serial++;
    } while ((int) serial == 0 || table.get((int) serial & mask) != null);
    if (serial - domainSerial >= 1L << 32) {
      throw new VerbsException(
          VerbsException.Reason.LIMIT_REACHED,
          "The protection domain has outlived all 2^32 keys, and a repeat could revive a revoked"
              + " one. Allocate a new domain.");
    }
    Grant grant = withKey.apply((int) serial);
    table.set(grant.key & mask, grant);
    size++;
    return grant;
  }

  // Keys that differ in their low bits still differ with one bit more, so nothing collides.
  private void grow() {
    AtomicReferenceArray<@Nullable Grant> larger = new AtomicReferenceArray<>(slots.length() * 2);
    for (int i = 0; i < slots.length(); i++) {
      Grant grant = slots.get(i);
      if (grant != null) {
        larger.set(grant.key & (larger.length() - 1), grant);
      }
    }
    slots = larger;
  }

  @Nullable Grant find(int key) {
    AtomicReferenceArray<@Nullable Grant> table = slots;
    Grant grant = table.get(key & (table.length() - 1));
    return grant != null && grant.key == key ? grant : null;
  }

  void remove(Grant grant) {
    grant.inForce = false;
    if (find(grant.key) == grant) {
      slots.set(grant.key & (slots.length() - 1), null);
      size--;
    }
  }
}
