package io.sluice.internal.topic;

/**
 * Tells a {@link Follower} where its subscription starts, so that it can resume even if the
 * connection ends before the first message.
 */
record StartNotice<T>(long epoch, long sequence) implements Numbered<T> {
  @Override
  public T message() {
    throw new IllegalStateException("The notice of a subscription's start has no message.");
  }

  @Override
  public long missed() {
    return 0;
  }
}
