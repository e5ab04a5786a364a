package io.sluice;

import java.util.OptionalInt;

/** What used up one receive of a {@link RawConnection}. */
public interface RawMessage {
  /** A copy of what a SEND carried; empty for a WRITE with an immediate. */
  byte[] bytes();

  /** The immediate, if the peer sent one. */
  OptionalInt immediate();

  /** For a WRITE with an immediate, how many bytes it placed. */
  OptionalInt bytesWritten();
}
