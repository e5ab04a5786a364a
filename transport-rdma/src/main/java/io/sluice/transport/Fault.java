package io.sluice.transport;

import java.util.Arrays;

/** Why a stream or a connection failed. The numbers cross the wire, and never change. */
public enum Fault {
  CANCELLED(1),
  SOURCE_FAILED(2),
  HANDLER_FAILED(3),
  APPLICATION(4),
  CODEC_FAILED(5),
  MESSAGE_TOO_LARGE(6),
  UNKNOWN_ROUTE(7),
  WRONG_CALL_KIND(8),
  HEADERS_TOO_LARGE(9),
  TOO_MANY_STREAMS(10),
  DEADLINE_EXCEEDED(11),
  SLOW_SUBSCRIBER(12),
  UNAVAILABLE(13),
  REFUSED(14),
  UNAUTHORIZED(15),
  CLOSED(16),
  CONNECTION_LOST(17),
  PROTOCOL_VIOLATION(18),
  ACCESS_DENIED(19),
  LIMIT_REACHED(20),
  NO_DEVICE(21),
  UNSUPPORTED(22),
  ADDRESS_IN_USE(23),
  BAD_ADDRESS(24),
  INVALID_USE(25),
  DEVICE_FAILED(26);

  private final int number;

  Fault(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }

  /** The fault with that number, or {@code otherwise} for one that a newer peer made up. */
  public static Fault of(int number, Fault otherwise) {
    return Arrays.stream(values())
        .filter(fault -> fault.number == number)
        .findAny()
        .orElse(otherwise);
  }
}
