package io.sluice.perf.compare;

import static io.sluice.perf.compare.ContenderId.AERON_IPC;
import static io.sluice.perf.compare.ContenderId.AERON_UDP;
import static io.sluice.perf.compare.ContenderId.AGRONA;
import static io.sluice.perf.compare.ContenderId.GRPC;
import static io.sluice.perf.compare.ContenderId.GRPC_ON_SLUICE;
import static io.sluice.perf.compare.ContenderId.NETTY;
import static io.sluice.perf.compare.ContenderId.NETTY_ON_SLUICE;
import static io.sluice.perf.compare.ContenderId.RSOCKET;
import static io.sluice.perf.compare.ContenderId.SLUICE_CROWDED;
import static io.sluice.perf.compare.ContenderId.SLUICE_SHM;
import static io.sluice.perf.compare.ContenderId.SLUICE_TCP;
import static io.sluice.perf.compare.ContenderId.UCX;

import io.sluice.perf.compare.contenders.WorkSpec.Shape;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is measured, between whom, and the ratio that Sluice aims for. */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum Workload {
  ROUND_TRIP("round trip", Shape.ECHO, 64, Metric.P50_NS, besideAeronIpc(1.75)),
  PACED(
      "round trip at 100,000 a second, from the time due",
      Shape.PACED_ECHO,
      64,
      Metric.P99_NS,
      besideAeronIpc(2)),
  STREAM("stream", Shape.STREAM, 64, Metric.MSG_PER_S, besideAeronIpc(1.2)),
  APP_STREAM(
      "stream from an application thread",
      Shape.APPLICATION_STREAM,
      64,
      Metric.MSG_PER_S,
      besideAeronIpc(0.4)),
  LARGE_STREAM("stream", Shape.STREAM, 32 << 10, Metric.BYTES_PER_S, besideAeronIpc(1)),
  TCP_ROUND_TRIP(
      "round trip on loopback",
      Shape.ECHO,
      64,
      Metric.P50_NS,
      List.of(new Match(SLUICE_TCP, AERON_UDP, 1.0))),
  TCP_STREAM(
      "stream on loopback",
      Shape.STREAM,
      64,
      Metric.MSG_PER_S,
      List.of(new Match(SLUICE_TCP, AERON_UDP, 1.0))),
  CALL("request and response", Shape.CALL, 64, Metric.P50_NS, besideRpc(1.0 / 30, 1)),
  SERVER_STREAM("server stream", Shape.SERVER_STREAM, 64, Metric.MSG_PER_S, besideRpc(null, 5)),
  NETTY_ECHO(
      "Netty echo", Shape.ECHO, 64, Metric.P50_NS, List.of(new Match(NETTY_ON_SLUICE, NETTY, 0.1))),
  GRPC_CALL(
      "gRPC call", Shape.CALL, 64, Metric.P50_NS, List.of(new Match(GRPC_ON_SLUICE, GRPC, 0.5))),
  READ(
      "one-sided reads",
      Shape.READ,
      1 << 20,
      Metric.BYTES_PER_S,
      List.of(new Match(SLUICE_SHM, UCX, 0.5))),
  WRITE(
      "one-sided writes",
      Shape.WRITE,
      1 << 20,
      Metric.BYTES_PER_S,
      List.of(new Match(SLUICE_SHM, UCX, 0.5))),
  SMALL_CROWD(
      "server stream among 100 connections and 10,000 open streams",
      Shape.SERVER_STREAM,
      64,
      Metric.MSG_PER_S,
      List.of(new Match(SLUICE_CROWDED, SLUICE_SHM, 0.7))),
  CROWD(
      "server stream among 1,000 connections and 100,000 open streams",
      Shape.SERVER_STREAM,
      64,
      Metric.MSG_PER_S,
      List.of(new Match(SLUICE_CROWDED, SLUICE_SHM, 0.7)));

  final String title;
  final Shape shape;
  final int size;
  final Metric metric;
  final List<Match> matches;

  Workload(String title, Shape shape, int size, Metric metric, List<Match> matches) {
    this.title = title;
    this.shape = shape;
    this.size = size;
    this.metric = metric;
    this.matches = matches;
  }

  /** A ratio to report, the subject's figure over the peer's. */
  record Match(ContenderId subject, ContenderId peer, @Nullable Double target) {}

  /** The connections that a crowded contender opens. */
  int crowd() {
    return switch (this) {
      case SMALL_CROWD -> 100;
      case CROWD -> 1_000;
      default -> 0;
    };
  }

  /** Who runs: all if none is named. Naming only peers brings the Sluice that they meet. */
  Set<ContenderId> entries(Set<ContenderId> named) {
    boolean onlyPeers = named.stream().noneMatch(ContenderId::isSluice);
    Set<ContenderId> entries = EnumSet.noneOf(ContenderId.class);
    for (Match match : matches) {
      boolean peerRuns = named.isEmpty() || named.contains(match.peer());
      if (peerRuns) {
        entries.add(match.peer());
      }
      if (named.contains(match.subject()) || (peerRuns && onlyPeers)) {
        entries.add(match.subject());
      }
    }
    return entries;
  }

  @Override
  public String toString() {
    return Names.of(this);
  }

  private static List<Match> besideAeronIpc(double target) {
    return List.of(new Match(SLUICE_SHM, AERON_IPC, target), new Match(SLUICE_SHM, AGRONA, null));
  }

  private static List<Match> besideRpc(@Nullable Double shmTarget, double tcpTarget) {
    return List.of(
        new Match(SLUICE_SHM, RSOCKET, shmTarget),
        new Match(SLUICE_TCP, RSOCKET, tcpTarget),
        new Match(SLUICE_SHM, GRPC, null),
        new Match(SLUICE_TCP, GRPC, null));
  }
}
