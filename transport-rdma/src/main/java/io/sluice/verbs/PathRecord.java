package io.sluice.verbs;

/**
 * A route as a subnet administrator describes it: the fields of {@code ibv_sa_path_rec}, in host
 * byte order.
 */
public record PathRecord(
    Gid destinationGid,
    Gid sourceGid,
    int destinationLid,
    int sourceLid,
    boolean rawTraffic,
    int flowLabel,
    int hopLimit,
    int trafficClass,
    boolean reversible,
    int numberOfPaths,
    int partitionKey,
    int serviceLevel,
    int mtuSelector,
    int mtu,
    int rateSelector,
    int rate,
    int packetLifeTimeSelector,
    int packetLifeTime,
    int preference) {}
