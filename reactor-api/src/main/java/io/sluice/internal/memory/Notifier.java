package io.sluice.internal.memory;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.internal.Failures;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Encoder;
import io.sluice.transport.stream.Source;
import io.sluice.transport.stream.Stream;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Sinks;

/**
 * Sends the notifications of {@code writeAndNotify}, in order, as the peer requests them. Poller
 * only.
 */
public final class Notifier implements Source {
  private static final Encoder<Integer> ENCODER = new CodecEncoder<>(Codec.int32());

  private record Notification(int value, Sinks.Empty<Void> sent) {}

  private final Stream stream;
  private final ArrayDeque<Notification> waiting = new ArrayDeque<>();

  public Notifier(Stream stream) {
    this.stream = stream;
  }

  /** The caller bounds how many wait. */
  public void add(int value, Sinks.Empty<Void> sent) {
    waiting.addLast(new Notification(value, sent));
    resume();
  }

  private void resume() {
    if (stream.isWritable()) {
      stream.setSource(this);
      stream.schedule();
    } else {
      onOutputEnded(stream.outputFailure());
    }
  }

  @Override
  public boolean onTurn(int quantumBytes) {
    while (!waiting.isEmpty() && stream.write(waiting.getFirst().value(), ENCODER) != Stream.WAIT) {
      waiting.removeFirst().sent().tryEmitEmpty();
    }
    if (waiting.isEmpty()) {
      // A graceful shutdown waits for a stream that has a source.
      stream.setSource(null);
    }
    return !waiting.isEmpty() && stream.peerDemand() > 0;
  }

  @Override
  public void onOutputEnded(@Nullable TransportException failure) {
    while (!waiting.isEmpty()) {
      waiting.removeFirst().sent().tryEmitError(Failures.from(requireNonNull(failure)));
    }
  }

  /** One write's subscriber has thrown, which is no reason to hold up the other writes. */
  @Override
  public void onThrown(Throwable thrown) {
    Poller.report(thrown);
    resume();
  }
}
