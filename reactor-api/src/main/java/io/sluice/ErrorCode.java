package io.sluice;

/** Why something failed. Later releases may add codes. */
public enum ErrorCode {
  /** The peer cancelled the stream, or its own send. */
  CANCELLED,
  /** The peer's source failed. The cause stays there. */
  SOURCE_FAILED,
  /** The peer's handler failed. The cause is in its log. */
  HANDLER_FAILED,
  /** The peer failed on purpose, with {@link SluiceException#applicationCode}. */
  APPLICATION,
  /** A message did not encode or decode. */
  CODEC_FAILED,
  /** A message is larger than {@code maxMessageBytes} at one end. */
  MESSAGE_TOO_LARGE,
  /** The peer has no route of that name. */
  UNKNOWN_ROUTE,
  /** The peer's route is another kind of call. */
  WRONG_CALL_KIND,
  /** A call's route and headers are too large. */
  HEADERS_TOO_LARGE,
  /** The connection has {@code maxStreams} calls open. */
  TOO_MANY_STREAMS,
  /** The call's deadline passed. */
  DEADLINE_EXCEEDED,
  /** A topic dropped a subscriber that fell behind. */
  SLOW_SUBSCRIBER,
  /** Nobody answers at the address, or the peer is shutting down. */
  UNAVAILABLE,
  /** The peer's accept hook refused the connection. */
  REFUSED,
  /** The two ends do not share a secret. */
  UNAUTHORIZED,
  /** The node, connection, client or region was closed. */
  CLOSED,
  /** The peer died, froze or was cut off. */
  CONNECTION_LOST,
  /** The peer is not Sluice, or broke the protocol. */
  PROTOCOL_VIOLATION,
  /** A remote access lacked the key or the right. */
  ACCESS_DENIED,
  /** A limit of a node, the device or the system is reached. */
  LIMIT_REACHED,
  /** The RDMA libraries, a device or a JVM flag are missing. */
  NO_DEVICE,
  /** The device lacks the feature. */
  UNSUPPORTED,
  /** Another listener has the address. */
  ADDRESS_IN_USE,
  /** The address is malformed, does not resolve, or belongs to no device. */
  BAD_ADDRESS,
  /** The API was used wrongly, as with a second {@code receive} or a range out of bounds. */
  INVALID_USE,
  /** The device failed. */
  DEVICE_FAILED
}
