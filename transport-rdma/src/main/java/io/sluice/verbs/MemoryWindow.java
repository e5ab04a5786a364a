package io.sluice.verbs;

/** A revocable grant of part of a region, with a key of its own. */
public interface MemoryWindow extends AutoCloseable {
  /** The key of the latest binding that was posted. */
  int remoteKey();

  /** How it is bound and revoked. */
  Type type();

  @Override
  void close();

  /** The two kinds of window. Both are bound with {@link SendBatch#bind}. */
  enum Type {
    /** Serves the whole domain; revoked by binding it to no bytes. */
    ONE,
    /** Serves the queue pair that bound it; revoked by invalidating its key, from either end. */
    TWO
  }
}
