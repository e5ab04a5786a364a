package io.sluice.verbs;

/** Receives that several queue pairs draw from. A failed queue pair does not flush them. */
public interface SharedReceiveQueue extends AutoCloseable {
  /** Posts receives, as {@link QueuePair#post(ReceiveBatch)} does. */
  int post(ReceiveBatch batch);

  /** Why the last short post stopped. */
  VerbsException postFailure();

  /**
   * Asks for one {@link AsyncEvent.Type#SRQ_LIMIT_REACHED} when fewer than {@code limit} receives
   * remain.
   */
  void armLimit(int limit);

  @Override
  void close();
}
