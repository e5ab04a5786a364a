package io.sluice.perf.bench;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.perf.cli.Jvm;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Answers the {@link Bench} routes, on a node with one poller. */
public final class BenchService {
  private static final long MAX_LENT_BYTES = 1L << 30;

  private final Payloads payloads = new Payloads();
  private final AtomicLong lentBytes = new AtomicLong();
  private final Node node;

  private BenchService(Node node) {
    this.node = node;
  }

  /** The routes. Only a poller that {@code spins} can be watched for gaps between its turns. */
  public static Service.Builder on(Node node, boolean spins) {
    BenchService service = new BenchService(node);
    return Service.builder()
        .channel(Bench.echo(service.payloads), (_, messages) -> messages)
        .call(Bench.call(service.payloads), (_, request) -> Mono.just(request))
        .channel(Bench.sink(service.payloads), (_, messages) -> service.count(messages))
        .stream(Bench.REGION, (call, bytes) -> service.lend(call.connection(), bytes))
        .call(Bench.CLOCK, (_, _) -> Mono.just(System.nanoTime()))
        .call(Bench.COMPILED, (_, _) -> Mono.just(Jvm.compiledMillis()))
        .channel(
            Bench.WATCH,
            (call, run) -> new ServerWatch(call.connection().scheduler(), spins).during(run));
  }

  private Flux<RemoteRegion> lend(Connection connection, int bytes) {
    if (bytes <= 0 || lentBytes.get() + bytes > MAX_LENT_BYTES) {
      return Flux.error(
          SluiceException.application(
              0, "The server lends 1 GiB in all. Use a smaller size or fewer connections."));
    }
    Region region = node.allocate(bytes);
    lentBytes.addAndGet(bytes);
    return Mono.fromCallable(
            () -> connection.expose(region, Access.REMOTE_READ, Access.REMOTE_WRITE).remote())
        .onErrorMap(
            e -> SluiceException.application(0, "The server cannot lend memory. " + e.getMessage()))
        .concatWith(Mono.never())
        .doFinally(
            _ -> {
              lentBytes.addAndGet(-bytes);
              region.close();
            });
  }

  private Mono<StreamTally> count(Flux<Payload> messages) {
    return Mono.create(reply -> messages.subscribe(new SequenceChecker(reply)));
  }

  private final class SequenceChecker extends BaseSubscriber<Payload> {
    private final MonoSink<StreamTally> reply;
    private final long allocatedBefore = StreamTally.allocatedSoFar();
    private long count;

    SequenceChecker(MonoSink<StreamTally> reply) {
      this.reply = reply;
    }

    @Override
    protected void hookOnNext(Payload payload) {
      if (!payload.isNumber(count)) {
        throw SluiceException.application(
            0, "Message " + count + " was lost or came out of order. Report this as a bug.");
      }
      count++;
      payloads.discard(payload);
    }

    @Override
    protected void hookOnComplete() {
      reply.success(new StreamTally(count, StreamTally.allocatedSoFar() - allocatedBefore));
    }

    @Override
    protected void hookOnError(Throwable failure) {
      reply.error(failure);
    }
  }
}
