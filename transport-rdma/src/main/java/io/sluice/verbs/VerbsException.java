package io.sluice.verbs;

import org.jspecify.annotations.Nullable;

/** A failed verb. The message says what failed, why, and what to do. */
public final class VerbsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kinds of failure that a caller can act on. */
  public enum Reason {
    /** The RDMA libraries, a device, or a JVM flag that the device needs, is missing. */
    NO_DEVICE,
    /** The device lacks the {@link Feature} that the message names. */
    UNSUPPORTED,
    /** Another listener has the address. */
    ADDRESS_IN_USE,
    /** The host does not resolve, or no device owns or reaches the address. */
    ADDRESS_UNAVAILABLE,
    /** A queue is full, or a limit of the device or the system is reached. */
    LIMIT_REACHED,
    /** The system denied the call. */
    NOT_PERMITTED,
    /** Something else still uses the object. */
    BUSY,
    /** An argument, or the object's state, does not allow the call. */
    INVALID,
    /** Any other failure of the device. */
    FAILED
  }

  private final Reason reason;

  /** A failure with no underlying exception. */
  public VerbsException(Reason reason, String message) {
    this(reason, message, null);
  }

  /** A failure that {@code cause} led to. */
  public VerbsException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** The kind of failure. */
  public Reason reason() {
    return reason;
  }
}
