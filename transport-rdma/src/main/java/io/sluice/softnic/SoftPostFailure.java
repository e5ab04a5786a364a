package io.sluice.softnic;

import static java.util.Objects.requireNonNull;

import io.sluice.verbs.Feature;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Why a post stopped, kept without allocating until somebody asks. */
final class SoftPostFailure {
  private final SoftFabric fabric;
  private VerbsException.Reason reason = VerbsException.Reason.INVALID;
  private String message = "No post has stopped short.";
  private @Nullable Feature missing;

  SoftPostFailure(SoftFabric fabric) {
    this.fabric = fabric;
  }

  /** Each of these returns false, for the check that refuses the request to return in turn. */
  boolean invalid(String why) {
    return set(VerbsException.Reason.INVALID, why);
  }

  boolean full(String why) {
    return set(VerbsException.Reason.LIMIT_REACHED, why);
  }

  boolean lacks(Feature feature) {
    missing = feature;
    return false;
  }

  boolean failed(VerbsException cause) {
    return set(cause.reason(), requireNonNull(cause.getMessage()));
  }

  boolean set(VerbsException.Reason newReason, String why) {
    reason = newReason;
    message = why;
    missing = null;
    return false;
  }

  /** False if a test chose this call to fail. */
  boolean survives(Verb verb) {
    VerbsException chosen = fabric.simulator == null ? null : fabric.simulator.onCall(verb);
    return chosen == null || failed(chosen);
  }

  VerbsException exception() {
    try {
      if (missing != null) {
        fabric.device.capabilities().require(missing);
      }
      return new VerbsException(reason, message);
    } catch (VerbsException unsupported) {
      return unsupported;
    }
  }
}
