package io.sluice.verbs;

/**
 * A listening address. Closing it refuses new peers, and leaves endpoints already announced alone.
 */
public interface Listener extends AutoCloseable {
  /** The address, with the real port if 0 was asked for. */
  Address address();

  @Override
  void close();
}
