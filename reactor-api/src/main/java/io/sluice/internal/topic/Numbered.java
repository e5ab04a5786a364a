package io.sluice.internal.topic;

import io.sluice.Topic;

/** A delivery of Sluice's own, whose position can be read without allocating. */
interface Numbered<T> extends Topic.Delivery<T> {
  long epoch();

  @Override
  default Topic.Position position() {
    return new TopicPosition(epoch(), sequence() + 1);
  }

  static long epochOf(Topic.Delivery<?> delivery) {
    return delivery instanceof Numbered<?> own
        ? own.epoch()
        : ((TopicPosition) delivery.position()).epoch();
  }
}
