package io.sluice.verbs;

import java.util.Objects;

/**
 * What a connect or an accept tells the peer.
 *
 * @param privateData bytes for the peer, within the {@linkplain LinkLayer fabric's limit}
 * @param responderResources READs and atomics that the peer may have in flight to this end
 * @param initiatorDepth READs and atomics that this end may have in flight
 * @param retryCount resends after silence, 0 to 7
 * @param rnrRetryCount resends by the peer when this end has no receive posted; 7 is for ever
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out; parameters are never compared.
public record ConnectParameters(
    byte[] privateData,
    int responderResources,
    int initiatorDepth,
    int retryCount,
    int rnrRetryCount) {

  /** Checks the ranges. */
  public ConnectParameters {
    privateData = privateData.clone();
    Objects.checkIndex(responderResources, 256);
    Objects.checkIndex(initiatorDepth, 256);
    Objects.checkIndex(retryCount, 8);
    Objects.checkIndex(rnrRetryCount, 8);
  }

  /**
   * Allows {@code reads} in flight each way, retries silence six times and a missing receive never.
   */
  public static ConnectParameters of(byte[] privateData, int reads) {
    return new ConnectParameters(privateData, reads, reads, 6, 0);
  }

  @Override
  public byte[] privateData() {
    return privateData.clone();
  }
}
