package io.sluice;

/**
 * A listening address. Closing it also closes the connections that it accepted. If its device
 * fails, so do they and {@link #onClose}, with the cause.
 */
public interface Server extends Lifecycle {
  /** The address to connect to, with the real port if 0 was asked for. */
  String address();
}
