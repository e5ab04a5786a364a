package io.sluice.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/**
 * A device's features and limits.
 *
 * @param linkLayer the kind of fabric
 * @param features what it has
 * @param maxQueueDepth work requests in one send or receive queue
 * @param maxCompletions entries in one completion queue
 * @param maxBuffers scatter/gather entries in a send, write or receive
 * @param maxReadBuffers scatter entries in a READ
 * @param maxReadsInFlight READs and atomics in flight on one queue pair
 * @param maxMessageBytes bytes in one work request
 * @param maxRegionBytes bytes in one memory region
 */
public record Capabilities(
    LinkLayer linkLayer,
    Set<Feature> features,
    int maxQueueDepth,
    int maxCompletions,
    int maxBuffers,
    int maxReadBuffers,
    int maxReadsInFlight,
    int maxMessageBytes,
    long maxRegionBytes) {

  /** Copies the features. */
  public Capabilities {
    EnumSet<Feature> copy = EnumSet.noneOf(Feature.class);
    copy.addAll(features);
    features = Collections.unmodifiableSet(copy);
  }

  /** Whether the device has {@code feature}. */
  public boolean has(Feature feature) {
    return features.contains(feature);
  }

  /** Refuses, by name, a feature that the device lacks. */
  public void require(Feature feature) {
    if (!has(feature)) {
      String remedy =
          feature == Feature.RELIABLE_CONNECTION
              ? "Sluice's connections need that service: use a tcp:// address on this host."
              : "Check its capabilities first, or use a device that has it.";
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "This " + linkLayer + " device does not support " + feature + ". " + remedy);
    }
  }
}
