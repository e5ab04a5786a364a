package io.sluice.verbs.ibverbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Where work requests are laid out for a post. A provider copies them during the call, so one area,
 * always in cache, serves all of a fabric's queues that fit it.
 */
final class WorkRequestArea {
  private static final int CACHE_LINE = 64;

  private final MemorySegment memory;
  private final long address;

  WorkRequestArea(long bytes) {
    memory = Arena.ofAuto().allocate(CACHE_LINE + bytes, CACHE_LINE);
    address = memory.address();
  }

  /** This area if it has room for such requests, and otherwise a larger one. */
  WorkRequestArea withRoomFor(int requests, int requestBytes, int buffers) {
    long bytes = requests * (requestBytes + (long) Math.max(1, buffers) * VerbsAbi.Sge.SIZE);
    return CACHE_LINE + bytes <= memory.byteSize()
        ? this
        : new WorkRequestArea(Math.max(bytes, 2 * memory.byteSize()));
  }

  /** The {@code bad_wr} out parameter, in which a provider names the request that it refused. */
  long badRequest() {
    return address;
  }

  /** The first request. */
  long head() {
    return address + CACHE_LINE;
  }

  /** Posts the {@code count} requests laid out here, and returns how many were taken. */
  int post(FastCall verb, long queue, int count, Struct.U64 next, PostFailure failure) {
    Struct.POINTER.set(badRequest(), 0);
    int result = verb.call(queue, head(), badRequest());
    // The result alone says little: siw returns 0 from a partial post, and after a failed doorbell
    // rxe and siw return an error although the work is queued.
    long refused = Struct.POINTER.get(badRequest());
    if (refused == 0) {
      return count;
    }
    failure.set(result == 0 ? Errno.ENOMEM : Math.abs(result));
    int taken = 0;
    for (long request = head(); request != refused && request != 0; request = next.get(request)) {
      taken++;
    }
    return taken;
  }
}
