package io.sluice.verbs.ibverbs;

import io.sluice.verbs.Feature;
import io.sluice.verbs.VerbsException;
import io.sluice.verbs.VerbsException.Reason;
import org.jspecify.annotations.Nullable;

/** Why the last short post stopped, noted without allocating and explained on request. */
final class PostFailure {
  private final Nic nic;
  private @Nullable Object cause;
  private int errno;

  PostFailure(Nic nic) {
    this.nic = nic;
  }

  void set(int newErrno) {
    cause = null;
    errno = newErrno;
  }

  void set(PostError error) {
    cause = error;
  }

  void set(Feature missing) {
    cause = missing;
  }

  VerbsException explain() {
    if (cause instanceof Feature missing) {
      try {
        nic.capabilities.require(missing);
      } catch (VerbsException unsupported) {
        return unsupported;
      }
    }
    if (cause instanceof PostError error) {
      return new VerbsException(
          Reason.INVALID, "A request was not posted: " + error.explanation + ".");
    }
    if (errno == 0) {
      return new VerbsException(Reason.INVALID, "No post has stopped short on this queue.");
    }
    if (errno == Errno.ENOMEM || errno == Errno.ENOSPC) {
      return new VerbsException(
          Reason.LIMIT_REACHED,
          "A request was not posted: its queue is full. Poll completions first, or make the queue"
              + " deeper.");
    }
    return nic.libraries.failure("post a request", "the provider", errno);
  }
}
