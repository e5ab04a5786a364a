package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.verbs.VerbsException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The errors that have a cause so far: in a whole run, on one connection or in one operation. */
final class Excuses {
  private final Excuses wider;
  private final Set<ErrorCode> always = EnumSet.noneOf(ErrorCode.class);
  private final Set<ErrorCode> ifNeverRan = EnumSet.noneOf(ErrorCode.class);

  Excuses() {
    this(null);
  }

  Excuses(Excuses wider) {
    this.wider = wider;
  }

  void allow(ErrorCode... codes) {
    always.addAll(List.of(codes));
  }

  void allowRefusal(ErrorCode... codes) {
    ifNeverRan.addAll(List.of(codes));
  }

  void allowClose() {
    allow(ErrorCode.CLOSED, ErrorCode.CANCELLED, ErrorCode.UNAVAILABLE);
  }

  void allowLoss() {
    allowClose();
    allow(ErrorCode.CONNECTION_LOST);
  }

  boolean cover(Throwable failure) {
    // Sluice reports its own exceptions as a failed device.
    return failure instanceof SluiceException known
        && (known.code() != ErrorCode.DEVICE_FAILED
            || known.getCause() == null
            || known.getCause() instanceof VerbsException)
        && (always.contains(known.code())
            || (known.neverRan() && ifNeverRan.contains(known.code()))
            || (wider != null && wider.cover(failure)));
  }
}
