package io.sluice;

/** What a connection or a node counts. Later releases may add counters. */
public enum Counter {
  CONNECTIONS_OPENED(false, "connections that finished their handshake"),
  OPEN_CONNECTIONS(true, "connections open now"),
  STREAMS_OPENED(false, "calls made or answered"),
  OPEN_STREAMS(true, "calls open now"),
  MESSAGES_SENT(false, "messages written to the device"),
  MESSAGES_RECEIVED(false, "messages given to a subscriber or a handler"),
  BYTES_SENT(false, "encoded bytes of the messages sent"),
  BYTES_RECEIVED(false, "encoded bytes of the messages received"),
  BYTES_READ(false, "bytes fetched by one-sided reads"),
  BYTES_WRITTEN(false, "bytes placed by one-sided writes"),
  WORK_REQUESTS(false, "requests posted to the send queue"),
  DOORBELLS(false, "posts to the send queue"),
  PEER_CREDITS(true, "receives that the peer has ready"),
  CQ_CREDITS(true, "free places for messages in the send and completion queues"),
  PINNED_BYTES(true, "registered memory"),
  STAGING_BYTES(true, "buffers for messages larger than a slot"),
  ERRORS(false, "streams and connections that failed"),
  NO_DEMAND_NANOS(false, "time in which a stream waited for its subscriber's demand"),
  NO_PEER_CREDIT_NANOS(false, "time in which something waited for the peer to post a receive"),
  NO_CQ_CREDIT_NANOS(false, "time in which something waited for a send to complete"),
  DEVICE_ERRORS(false, "times that a connection's device failed, or a port of it went down");

  private final boolean gauge;
  private final String meaning;

  Counter(boolean gauge, String meaning) {
    this.gauge = gauge;
    this.meaning = meaning;
  }

  /** Whether it is a level that rises and falls, rather than a total that only grows. */
  public boolean isGauge() {
    return gauge;
  }

  /** What it counts, in plain words. */
  public String meaning() {
    return meaning;
  }
}
