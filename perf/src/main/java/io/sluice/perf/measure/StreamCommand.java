package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.Counters;
import io.sluice.Node;
import io.sluice.SluiceException;
import io.sluice.latency.Load;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.bench.Payload;
import io.sluice.perf.bench.Payloads;
import io.sluice.perf.bench.StreamTally;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.perf.cli.Quantities;
import io.sluice.perf.cli.ResultPrinter;
import io.sluice.perf.cli.Tty;
import io.sluice.perf.cli.Warmup;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;

/** {@code sluice stream}. */
@Command(
    name = "stream",
    description = "Measure one-way throughput, checking every message's number.")
public final class StreamCommand implements Runnable {
  // So that the compiler has seen a stream end and another begin before the measured one does.
  private static final int WARMUP_STREAMS = 8;

  private record StreamResult(
      int size,
      long messages,
      double seconds,
      double msgPerS,
      double bytesPerS,
      double allocatedBytesPerMsg,
      long senderAllocatedBytes,
      long receiverAllocatedBytes,
      double workRequestsPerMsg,
      double doorbellsPerMsg,
      long warmupNs,
      boolean warmupLimitHit) {}

  /** What one stream carried and cost. */
  private record StreamCost(
      long messages,
      double seconds,
      long senderBytes,
      long receiverBytes,
      long workRequests,
      long doorbells) {}

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "Bytes in each message.")
  private int size = 64;

  @Mixin private Timing timing = new Timing();
  @Mixin private Nodes nodes = new Nodes();
  @Mixin private ResultPrinter output = new ResultPrinter();

  private final Payloads payloads = new Payloads();

  @Override
  public void run() {
    timing.checkSize(size);
    Load times = timing.apply(Load::oneAtATime);
    try (Node node = nodes.connecting(timing.address)) {
      Connection connection = Nodes.connect(node, timing.address, "serve");
      nodes.sayIfSpinning();
      output.note("streaming to " + timing.address + ": messages of " + Formats.bytes(size));
      Tty.show("warming up");
      Warmup warmup = warmUp(connection, times.warmup());
      Tty.show("measuring");
      StreamResult result = result(stream(connection, times.duration()), warmup);
      Tty.clear();
      output.result(
          result,
          Formats.format(
              "%s%n%,d messages in %.2f s: %s, %s/s%n%.4f bytes allocated for each message, both processes counted%n%.4f work requests and %.4f doorbells for each, at the sender",
              warmup,
              result.messages(),
              result.seconds(),
              Formats.rate(result.msgPerS()),
              Formats.bytes(result.bytesPerS()),
              result.allocatedBytesPerMsg(),
              result.workRequestsPerMsg(),
              result.doorbellsPerMsg()));
    } catch (SluiceException e) {
      throw new Failure("The stream to " + timing.address + " failed. " + e.getMessage(), e);
    } finally {
      Tty.clear();
    }
  }

  private Warmup warmUp(Connection connection, Duration time) {
    Warmup.Step streams =
        length -> {
          for (int i = 0; i < WARMUP_STREAMS && length.isPositive(); i++) {
            stream(connection, length.dividedBy(WARMUP_STREAMS));
          }
          return true;
        };
    if (timing.warmsUntilCompilersRest()) {
      return Warmup.untilCompilersRest(time, new CompileTime(connection), streams);
    }
    streams.runFor(time);
    return new Warmup(time, Warmup.EndReason.TIME_GIVEN);
  }

  private StreamResult result(StreamCost cost, Warmup warmup) {
    double messages = (double) cost.messages();
    double rate = messages / cost.seconds();
    return new StreamResult(
        size,
        cost.messages(),
        cost.seconds(),
        rate,
        rate * size,
        (cost.senderBytes() + cost.receiverBytes()) / messages,
        cost.senderBytes(),
        cost.receiverBytes(),
        cost.workRequests() / messages,
        cost.doorbells() / messages,
        warmup.time().toNanos(),
        warmup.hitLimit());
  }

  /** The time runs until the server says that it has checked the last message. */
  private StreamCost stream(Connection connection, Duration length) {
    PayloadSource source = new PayloadSource(payloads, size);
    Mono<StreamTally> reply =
        Nodes.expecting(
            "serve",
            timing.address,
            connection.channel(Bench.sink(payloads), Flux.generate(source)).single());
    Counters counters = connection.counters();
    long requestsBefore = counters.get(Counter.WORK_REQUESTS);
    long doorbellsBefore = counters.get(Counter.DOORBELLS);
    long allocatedBefore = StreamTally.allocatedSoFar();
    long start = System.nanoTime();
    connection
        .scheduler()
        .schedule(() -> source.ended = true, length.toNanos(), TimeUnit.NANOSECONDS);
    StreamTally tally = Nodes.await(reply);
    double seconds = (System.nanoTime() - start) / 1e9;
    long allocated = StreamTally.allocatedSoFar() - allocatedBefore;
    if (tally.messages() != source.sent) {
      throw new Failure(
          Formats.format(
              "%,d messages were sent and %,d arrived. Report this as a bug.",
              source.sent, tally.messages()));
    }
    return new StreamCost(
        tally.messages(),
        seconds,
        allocated,
        tally.allocatedBytes(),
        counters.get(Counter.WORK_REQUESTS) - requestsBefore,
        counters.get(Counter.DOORBELLS) - doorbellsBefore);
  }

  /** Runs on the poller, which is what requests from it. It emits at least one message. */
  private static final class PayloadSource implements Consumer<SynchronousSink<Payload>> {
    private final Payloads payloads;
    private final int size;
    long sent;
    boolean ended;

    PayloadSource(Payloads payloads, int size) {
      this.payloads = payloads;
      this.size = size;
    }

    @Override
    public void accept(SynchronousSink<Payload> sink) {
      sink.next(payloads.take(size, sent++));
      if (ended) {
        sink.complete();
      }
    }
  }
}
