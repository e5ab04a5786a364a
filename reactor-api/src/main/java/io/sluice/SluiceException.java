package io.sluice;

import org.jspecify.annotations.Nullable;

/** A failure of Sluice or of the peer. The message says what failed, why, and what to do. */
public final class SluiceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final int applicationCode;
  private final boolean neverRan;

  /** A failure with every detail given, as a test double of a {@link Caller} needs. */
  public SluiceException(
      ErrorCode code,
      String message,
      @Nullable Throwable cause,
      int applicationCode,
      boolean neverRan) {
    super(message, cause);
    this.code = code;
    this.applicationCode = applicationCode;
    this.neverRan = neverRan;
  }

  /**
   * An error for a handler or a source to fail with. Its code and up to 1 KiB of its text reach the
   * peer.
   */
  public static SluiceException application(int code, String message) {
    return new SluiceException(ErrorCode.APPLICATION, message, null, code, false);
  }

  /** The kind of failure. */
  public ErrorCode code() {
    return code;
  }

  /** The code given to {@link #application}; otherwise 0. */
  public int applicationCode() {
    return applicationCode;
  }

  /** True only if no handler can have seen the request, so that making it again is safe. */
  public boolean neverRan() {
    return neverRan;
  }
}
