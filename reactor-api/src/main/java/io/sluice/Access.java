package io.sluice;

/** What a peer may do to an exposed region. */
public enum Access {
  /** Read it. */
  REMOTE_READ,
  /** Write it. */
  REMOTE_WRITE,
  /** Compare-and-swap and fetch-and-add in it. */
  REMOTE_ATOMIC
}
