package io.sluice.perf.bench;

import io.sluice.Codec;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.latency.Cause;
import io.sluice.latency.Stall;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The routes between {@code sluice serve} and the commands that measure it. */
public final class Bench {
  /** The server's {@link System#nanoTime}. */
  public static final Route.Call<Integer, Long> CLOCK =
      Route.call("sluice.clock", Codec.int32(), Codec.int64());

  /** The milliseconds that the server's JIT compilers have worked. An older server lacks it. */
  public static final Route.Call<Integer, Long> COMPILED =
      Route.call("sluice.compiled", Codec.int32(), Codec.int64());

  /** A handle to so many bytes of the server's memory, which last until the stream is cancelled. */
  public static final Route.Stream<Integer, RemoteRegion> REGION =
      Route.stream("sluice.region", Codec.int32(), RemoteRegion.codec());

  /**
   * Replies with no stalls once the server is watching, and with those it saw once requests end. A
   * request says that all so far was warm-up.
   */
  public static final Route.Channel<Integer, List<Stall>> WATCH =
      Route.channel("sluice.watch", Codec.int32(), Codec.bytes().map(Bench::stalls, Bench::bytes));

  private static final int STALL_BYTES = 1 + 2 * Long.BYTES;
  private static final List<Cause> CAUSES_ON_THE_WIRE =
      List.of(Cause.GC_PAUSE, Cause.SAFEPOINT, Cause.OFF_CORE, Cause.BUSY);

  private Bench() {}

  /** Sends each message back. */
  public static Route.Channel<Payload, Payload> echo(Payloads payloads) {
    return Route.channel("sluice.echo", payloads, payloads);
  }

  /** Replies with the request. */
  public static Route.Call<Payload, Payload> call(Payloads payloads) {
    return Route.call("sluice.call", payloads, payloads);
  }

  /** Checks and counts messages, and replies once they end. */
  public static Route.Channel<Payload, StreamTally> sink(Payloads payloads) {
    return Route.channel("sluice.sink", payloads, StreamTally.CODEC);
  }

  private static byte[] bytes(List<Stall> stalls) {
    ByteBuffer bytes = ByteBuffer.allocate(stalls.size() * STALL_BYTES);
    for (Stall stall : stalls) {
      bytes
          .put((byte) CAUSES_ON_THE_WIRE.indexOf(stall.cause()))
          .putLong(stall.startNanos())
          .putLong(stall.endNanos());
    }
    return bytes.array();
  }

  private static List<Stall> stalls(byte[] encoded) {
    List<Stall> stalls = new ArrayList<>();
    for (ByteBuffer bytes = ByteBuffer.wrap(encoded); bytes.hasRemaining(); ) {
      stalls.add(
          new Stall(CAUSES_ON_THE_WIRE.get(bytes.get()), true, bytes.getLong(), bytes.getLong()));
    }
    return stalls;
  }
}
