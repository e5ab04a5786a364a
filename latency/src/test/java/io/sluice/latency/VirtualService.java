package io.sluice.latency;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.LongUnaryOperator;
import reactor.core.publisher.Mono;

/** A service on a virtual clock, so that every latency is known exactly. */
final class VirtualService {
  static final long MICRO = 1_000;
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000_000_000;

  private record Reply(long at, Runnable send) {}

  private final PriorityQueue<Reply> replies =
      new PriorityQueue<>(Comparator.comparingLong(Reply::at));
  private long now;

  static Load lasting(Load load, int seconds) {
    return load.withWarmup(Duration.ZERO).withDuration(Duration.ofSeconds(seconds));
  }

  /** Runs a service that answers a request made at a time, at the time that it returns. */
  static Run run(Load load, LongUnaryOperator answerAt) {
    VirtualService service = new VirtualService();
    return service.run(Generator.calling(() -> service.call(answerAt)), load);
  }

  long now() {
    return now;
  }

  /** Lets time pass with no step of the generator. */
  void skipTo(long time) {
    now = time;
  }

  Mono<Void> call(LongUnaryOperator answerAt) {
    return Mono.create(sink -> replies.add(new Reply(answerAt.applyAsLong(now), sink::success)));
  }

  Run run(Generator generator, Load load) {
    return drive(generator.clock(this::now).start(load));
  }

  Run drive(Measurement measurement) {
    while (measurement.step()) {
      now = measurement.nextStepNanos();
      if (!replies.isEmpty() && replies.peek().at() <= now) {
        now = replies.peek().at();
        replies.poll().send().run();
      }
    }
    return measurement.result();
  }
}
