package io.sluice.softnic;

/** The places of a work queue. One is free again only when its completion has been polled. */
final class QueueOccupancy {
  private final int depth;
  private int used;

  QueueOccupancy(int depth) {
    this.depth = depth;
  }

  boolean isFull() {
    return used == depth;
  }

  boolean isHalfFull() {
    return used * 2 >= depth;
  }

  void take() {
    used++;
  }

  void free(int count) {
    used -= count;
  }
}
