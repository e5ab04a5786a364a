package io.sluice.internal.flow;

import static java.util.Objects.requireNonNull;

import io.sluice.Codec;
import io.sluice.ErrorCode;
import io.sluice.internal.Failures;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Stream;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/** A stream's input as a Flux for one subscriber. */
public final class Inbox<T> {
  private final Receiver<T> receiver;
  private final String name;
  private final AtomicBoolean taken = new AtomicBoolean();

  /** Poller only. */
  public Inbox(Poller poller, Stream stream, String name) {
    this.name = name;
    receiver = Receiver.of(poller, stream);
  }

  public Flux<T> flux(Codec<T> codec) {
    requireNonNull(codec, "codec");
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super T> actual) {
        if (taken.compareAndSet(false, true)) {
          receiver.subscribe(actual, codec);
        } else {
          Operators.error(
              actual,
              Failures.of(
                  ErrorCode.INVALID_USE,
                  name
                      + " takes one subscriber, and has had it. Use share() or publish() for several."));
        }
      }
    };
  }

  /** Stops the input and fails its subscriber, present or future. Poller only. */
  public void abandonUnlessEnded(Supplier<Throwable> why) {
    if (!receiver.isEnded()) {
      receiver.abandon(why.get());
    }
  }

  /** Whether {@code failure} is the one that this input ended with. Poller only. */
  public boolean failedWith(Throwable failure) {
    return failure.equals(receiver.failure());
  }
}
