package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.bench.Payload;
import io.sluice.perf.bench.Payloads;
import io.sluice.perf.cli.Failure;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * One round trip on a long-lived channel, as a {@code Mono} that can be subscribed to again and
 * again without allocating. Replies come in order, so a queue matches them up. Poller only.
 */
final class Echo extends Mono<Void> {
  private final Payloads payloads = new Payloads();
  private final ArrayDeque<CoreSubscriber<? super Void>> waiting = new ArrayDeque<>();
  private final int size;
  private final EchoReplies replies = new EchoReplies();
  private @Nullable Subscriber<? super Payload> channel;
  private @Nullable Throwable failure;
  private long demand;
  private long asked;
  private long sent;
  private long answered;

  Echo(Connection connection, int size) {
    this.size = size;
    connection.channel(Bench.echo(payloads), new EchoRequests()).subscribe(replies);
  }

  @Override
  public void subscribe(CoreSubscriber<? super Void> subscriber) {
    if (failure != null) {
      Operators.error(subscriber, failure);
      return;
    }
    subscriber.onSubscribe(Operators.emptySubscription());
    asked++;
    waiting.addLast(subscriber);
    send();
  }

  /** Any thread. */
  void close() {
    replies.dispose();
  }

  private void send() {
    while (sent < asked && demand > 0 && channel != null) {
      demand--;
      channel.onNext(payloads.take(size, sent++));
    }
  }

  private final class EchoRequests implements Publisher<Payload>, Subscription {
    @Override
    public void subscribe(Subscriber<? super Payload> subscriber) {
      channel = subscriber;
      subscriber.onSubscribe(this);
    }

    @Override
    public void request(long count) {
      demand = Operators.addCap(demand, count);
      send();
    }

    @Override
    public void cancel() {
      channel = null;
    }
  }

  private final class EchoReplies extends BaseSubscriber<Payload> {
    @Override
    protected void hookOnNext(Payload reply) {
      if (!reply.isNumber(answered) || reply.size() != size) {
        throw new Failure("Reply " + answered + " was lost or changed. Report this as a bug.");
      }
      answered++;
      payloads.discard(reply);
      waiting.removeFirst().onComplete();
    }

    @Override
    protected void hookOnComplete() {
      hookOnError(new Failure("The server stopped answering."));
    }

    @Override
    protected void hookOnError(Throwable thrown) {
      failure = thrown;
      while (!waiting.isEmpty()) {
        waiting.removeFirst().onError(thrown);
      }
    }
  }
}
