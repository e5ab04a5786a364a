package io.sluice.verbs;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for every connection of an {@code rdma://} fabric. Whatever is not
 * chosen is left to the connection manager. Immutable.
 */
public final class RdmaOptions {
  /** Chooses nothing. */
  public static final RdmaOptions NONE = new RdmaOptions(null, null, null, null, null);

  // InfiniBand's time-outs are this unit, doubled as many times as their code says.
  private static final long TIMEOUT_UNIT_NANOS = 4096;
  private static final int MAX_TIMEOUT_CODE = 31;

  private final @Nullable InetAddress localAddress;
  private final @Nullable Integer trafficClass;
  private final @Nullable Duration ackTimeout;
  private final @Nullable Integer retryCount;
  private final @Nullable Duration peerTimeout;

  private RdmaOptions(
      @Nullable InetAddress localAddress,
      @Nullable Integer trafficClass,
      @Nullable Duration ackTimeout,
      @Nullable Integer retryCount,
      @Nullable Duration peerTimeout) {
    this.localAddress = localAddress;
    this.trafficClass = trafficClass;
    this.ackTimeout = ackTimeout;
    this.retryCount = retryCount;
    this.peerTimeout = peerTimeout;
  }

  /** Connects from this address, and so through the device that has it. */
  public RdmaOptions withLocalAddress(InetAddress address) {
    return new RdmaOptions(address, trafficClass, ackTimeout, retryCount, peerTimeout);
  }

  /** Marks packets with this traffic class, from 0 to 255: on IP, four times the DSCP plus ECN. */
  public RdmaOptions withTrafficClass(int value) {
    return new RdmaOptions(
        localAddress, Objects.checkIndex(value, 256), ackTimeout, retryCount, peerTimeout);
  }

  /** Resends a packet that has had no acknowledgement for this long, rounded up to a code. */
  public RdmaOptions withAckTimeout(Duration timeout) {
    return new RdmaOptions(localAddress, trafficClass, timeout, retryCount, peerTimeout);
  }

  /** Resends this often, from 0 to 7, whatever a connect's {@link ConnectParameters} say. */
  public RdmaOptions withRetryCount(int count) {
    return new RdmaOptions(
        localAddress, trafficClass, ackTimeout, Objects.checkIndex(count, 8), peerTimeout);
  }

  /**
   * Unless an ACK time-out is chosen, takes the shortest whose resends last for three fifths of
   * {@code timeout}. The device then outlasts most of an outage that the caller would bear.
   */
  public RdmaOptions withPeerTimeout(Duration timeout) {
    return new RdmaOptions(localAddress, trafficClass, ackTimeout, retryCount, timeout);
  }

  /** The address to connect from. */
  public Optional<InetAddress> localAddress() {
    return Optional.ofNullable(localAddress);
  }

  /** The traffic class. */
  public OptionalInt trafficClass() {
    return trafficClass == null ? OptionalInt.empty() : OptionalInt.of(trafficClass);
  }

  /** The ACK time-out, if it was chosen outright. */
  public Optional<Duration> ackTimeout() {
    return Optional.ofNullable(ackTimeout);
  }

  /** The retry count. */
  public OptionalInt retryCount() {
    return retryCount == null ? OptionalInt.empty() : OptionalInt.of(retryCount);
  }

  /** The code of the ACK time-out, for a connection that resends {@code retries} times. */
  public OptionalInt ackTimeoutCode(int retries) {
    if (ackTimeout != null) {
      return OptionalInt.of(codeOfAtLeast(ackTimeout));
    }
    return peerTimeout == null
        ? OptionalInt.empty()
        : OptionalInt.of(
            codeOfAtLeast(peerTimeout.multipliedBy(3).dividedBy(5L * Math.max(1, retries))));
  }

  /** Never 0, which would mean no time-out at all. */
  private static int codeOfAtLeast(Duration time) {
    long units = Math.ceilDiv(Math.max(1, TimeUnit.NANOSECONDS.convert(time)), TIMEOUT_UNIT_NANOS);
    return Math.clamp(Long.SIZE - Long.numberOfLeadingZeros(units - 1), 1, MAX_TIMEOUT_CODE);
  }
}
