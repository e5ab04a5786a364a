package io.sluice.internal.node;

import io.sluice.Counter;
import io.sluice.Counters;
import io.sluice.transport.TransportException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/**
 * Events for Java Flight Recorder. Their classes are not loaded until it runs, since that would
 * cost a poller's first connection many milliseconds.
 */
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
final class FlightEvents {
  private static final long MIN_STALL_NANOS = 10_000_000;
  private static final List<Counter> STALLS =
      List.of(Counter.NO_DEMAND_NANOS, Counter.NO_PEER_CREDIT_NANOS, Counter.NO_CQ_CREDIT_NANOS);

  /** A trimmed runtime may leave the module out. */
  private static final boolean HAS_RECORDER = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private FlightEvents() {}

  private static boolean isRecorderRunning() {
    return HAS_RECORDER && FlightRecorder.isInitialized();
  }

  static void connected(String peer) {
    if (isRecorderRunning()) {
      Connect event = new Connect();
      event.peer = peer;
      event.commit();
    }
  }

  static void closed(String peer, @Nullable TransportException failure, Counters counters) {
    if (isRecorderRunning()) {
      Close event = new Close();
      event.peer = peer;
      event.opened = counters.get(Counter.CONNECTIONS_OPENED) > 0;
      event.code = failure == null ? null : failure.fault().name();
      event.reason = failure == null ? null : failure.getMessage();
      event.bytesSent = counters.get(Counter.BYTES_SENT);
      event.bytesReceived = counters.get(Counter.BYTES_RECEIVED);
      event.commit();
    }
  }

  static AtomicLongArray newStallTotals() {
    return new AtomicLongArray(STALLS.size());
  }

  /**
   * Records the time stalled since the totals in {@code seen}. Sampling the counters costs the data
   * path nothing, and shows a stall that never ends.
   */
  static void stalled(String peer, Counters counters, AtomicLongArray seen) {
    for (int i = 0; i < STALLS.size(); i++) {
      long total = counters.get(STALLS.get(i));
      long nanos = total - seen.getAndAccumulate(i, total, Math::max);
      if (nanos >= MIN_STALL_NANOS && isRecorderRunning()) {
        Stall event = new Stall();
        event.peer = peer;
        event.kind = STALLS.get(i).name().replace("_NANOS", "");
        event.length = nanos;
        event.commit();
      }
    }
  }

  @Category("Sluice")
  @StackTrace(false)
  private abstract static class ConnectionEvent extends Event {
    @Label("Peer")
    @Nullable String peer;
  }

  @Name("io.sluice.Connect")
  @Label("Connect")
  @Description("A connection finished its handshake")
  private static final class Connect extends ConnectionEvent {}

  @Name("io.sluice.Close")
  @Label("Close")
  @Description("A connection or a handshake ended; with no code, in order")
  private static final class Close extends ConnectionEvent {
    @Label("Had Opened")
    boolean opened;

    @Label("Error Code")
    @Nullable String code;

    @Label("Reason")
    @Nullable String reason;

    @Label("Bytes Sent")
    @DataAmount
    long bytesSent;

    @Label("Bytes Received")
    @DataAmount
    long bytesReceived;
  }

  @Name("io.sluice.Stall")
  @Label("Stall")
  @Description("Time in the last second spent waiting for demand, a peer credit or a CQ credit")
  private static final class Stall extends ConnectionEvent {
    @Label("Kind")
    @Nullable String kind;

    @Label("Length")
    @Timespan
    long length;
  }
}
