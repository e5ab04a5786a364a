package io.sluice.internal.topic;

/** A delivery at its subscriber's end of a connection. */
record Received<T>(T message, long epoch, long sequence, long missed) implements Numbered<T> {}
