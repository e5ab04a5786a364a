package io.sluice.verbs;

/**
 * A 128-bit global identifier of a port or a multicast group.
 *
 * @param subnetPrefix the first eight bytes, read big-endian
 * @param interfaceId the last eight bytes, read big-endian
 */
public record Gid(long subnetPrefix, long interfaceId) {
  @Override
  public String toString() {
    return "%016x%016x".formatted(subnetPrefix, interfaceId).replaceAll("(.{4})(?!$)", "$1:");
  }
}
