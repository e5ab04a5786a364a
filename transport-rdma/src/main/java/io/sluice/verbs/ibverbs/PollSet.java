package io.sluice.verbs.ibverbs;

import io.sluice.verbs.ibverbs.SystemAbi.PollFd;
import io.sluice.verbs.ibverbs.SystemAbi.Timespec;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** The descriptors that a fabric sleeps on, and an eventfd with which any thread can wake it. */
final class PollSet {
  private static final int WAKE_UP = 0;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final Libraries libraries;
  private final FastCall ppoll;
  private final FastCall read;
  private final FastCall write;
  private final int eventfd;
  private final MemorySegment scratch = Arena.ofAuto().allocate(Timespec.SIZE, Long.BYTES);
  private final AtomicBoolean signalled = new AtomicBoolean();
  private final Queue<Integer> freeSlots = new ArrayDeque<>();
  private MemorySegment entries = MemorySegment.NULL;
  private int size;
  private boolean closed;

  PollSet(Libraries libraries) {
    this.libraries = libraries;
    ppoll = libraries.withoutErrno(NativeFunction.PPOLL);
    read = libraries.withoutErrno(NativeFunction.EVENTFD_READ);
    write = libraries.withoutErrno(NativeFunction.EVENTFD_WRITE);
    int flags = SystemAbi.Files.EFD_NONBLOCK | SystemAbi.Files.EFD_CLOEXEC;
    eventfd = (int) libraries.call(NativeFunction.EVENTFD, 0, flags);
    if (eventfd < 0) {
      throw libraries.failure("open a fabric", NativeFunction.EVENTFD.symbol, Downcall.errno());
    }
    add(eventfd);
  }

  /** Watches {@code descriptor}, and returns its slot. */
  int add(int descriptor) {
    if (freeSlots.isEmpty()) {
      entries = Arena.ofAuto().allocate((size + 1L) * PollFd.SIZE, Long.BYTES).copyFrom(entries);
      freeSlots.add(size++);
    }
    int slot = freeSlots.remove();
    PollFd.FD.set(entry(slot), descriptor);
    PollFd.EVENTS.set(entry(slot), PollFd.POLLIN);
    PollFd.REVENTS.set(entry(slot), 0);
    return slot;
  }

  void remove(int slot) {
    PollFd.FD.set(entry(slot), -1);
    freeSlots.add(slot);
  }

  private long entry(int slot) {
    return entries.address() + (long) slot * PollFd.SIZE;
  }

  /** Sleeps until a descriptor is ready or the time passes, and uses up any wake-up. */
  void await(long timeoutNanos) {
    poll(timeoutNanos);
    if (isReady(WAKE_UP)) {
      read.call(eventfd, scratch.address(), 0);
      signalled.set(false);
    }
  }

  /** Finds which descriptors are ready. An interrupted call finds none. */
  void poll(long timeoutNanos) {
    long timeout = scratch.address();
    Timespec.TV_SEC.set(timeout, timeoutNanos / NANOS_PER_SECOND);
    Timespec.TV_NSEC.set(timeout, timeoutNanos % NANOS_PER_SECOND);
    ppoll.call(entries.address(), size, timeout, 0, 0);
  }

  /** What the last poll found. */
  boolean isReady(int slot) {
    int events = PollFd.REVENTS.get(entry(slot));
    if ((events & ~PollFd.POLLIN) != 0) {
      // The descriptor of a device that is gone would end every sleep from now on.
      PollFd.FD.set(entry(slot), -1);
    }
    return events != 0;
  }

  void wakeUp() {
    if (!signalled.getAndSet(true)) {
      signal();
    }
  }

  // Synchronized with close, after which the descriptor's number may be reused for another file.
  private synchronized void signal() {
    if (!closed) {
      write.call(eventfd, 1, 0);
    }
  }

  synchronized void close() {
    closed = true;
    libraries.call(NativeFunction.CLOSE, eventfd);
  }
}
