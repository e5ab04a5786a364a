package io.sluice.simulation.campaign;

import io.sluice.ErrorCode;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** One stream's planned messages, and how far each end has come with them. */
final class Flow {
  /** The most callbacks that anything may wait for. A few flows are longer. */
  static final int LONG = 128;

  private static final int TOO_LARGE_BYTES = 5000;

  enum Ending {
    COMPLETE,
    APPLICATION,
    MESSAGE_TOO_LARGE,
    CODEC_FAILED,
    /** The source throws when it is asked for more. */
    SOURCE_FAILED
  }

  final Operation operation;
  final int count;
  final Ending ending;
  private final MemorySegment[] messages;
  private final Set<Integer> unsettled = new HashSet<>();
  private Watch<?> reader;
  private int received;

  Flow(Operation operation, int count, boolean mayFail) {
    this.operation = operation;
    this.count = count;
    Dice dice = operation.dice;
    ending = mayFail && operation.twist(6) ? dice.pick(List.of(Ending.values())) : Ending.COMPLETE;
    if (ending != Ending.COMPLETE) {
      operation.excuses.allow(ErrorCode.valueOf(ending.name()), ErrorCode.CANCELLED);
    }
    int largest = count > LONG ? 8 : dice.pick(List.of(8, 60, 300, Payload.MAX_BYTES));
    int jumpAt = dice.oneIn(6) ? dice.between(Math.max(0, count - 10), count) : count;
    // One more, for the message that fails.
    messages = new MemorySegment[count + 1];
    for (int i = 0; i < count; i++) {
      // Some are within a few bytes of the smallest slot, where a message starts to need chunks.
      messages[i] =
          Noise.some(
              dice,
              i >= jumpAt
                  ? Payload.MAX_BYTES
                  : dice.oneIn(16) ? dice.between(215, 262) : dice.between(0, largest));
    }
    messages[count] = ending == Ending.CODEC_FAILED ? null : Noise.some(dice, TOO_LARGE_BYTES);
  }

  static Flow random(Operation operation, boolean mayFail) {
    Dice dice = operation.dice;
    int count = dice.oneIn(60) ? 2 * LONG : dice.between(0, dice.oneIn(6) ? 60 : 10);
    return new Flow(operation, count, mayFail);
  }

  /** A message that Sluice now owes an encode or a discard. */
  Payload take(int index, Life life) {
    unsettled.add(index);
    operation.expect(life, Invariant.EVERYTHING_FREED, this, () -> !unsettled.contains(index));
    return new Payload(
        messages[index],
        () ->
            operation.ledger.require(
                unsettled.remove(index), Invariant.EVERYTHING_FREED, this, "were freed twice"));
  }

  /** The messages that were taken, and are neither encoded nor discarded. */
  int unsettled() {
    return unsettled.size();
  }

  Flux<Payload> source(Life life) {
    return source(life, 0, count);
  }

  /** The messages from {@code from} up to {@code to}; the last part also has the ending. */
  Flux<Payload> source(Life life, int from, int to) {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Payload> subscriber) {
        new Source(Flow.this, life, subscriber, from, to).start();
      }
    };
  }

  /** What the subscriber has requested; a flow with none of its own has no limit. */
  long demand() {
    return reader == null ? Long.MAX_VALUE : reader.requested();
  }

  int received() {
    return received;
  }

  /** The one subscriber, which must get the messages in order. */
  Watch<Payload> reader(Life life, String name) {
    Watch<Payload> watch = new Watch<>(operation, life, name);
    reader = watch;
    return watch
        .paced(count)
        .unruly(count)
        .next(payload -> check(received++, payload))
        .completed(
            () ->
                operation.ledger.require(
                    received == count && ending == Ending.COMPLETE,
                    Invariant.GAP_FREE,
                    watch,
                    "completed before its source did"));
  }

  void check(long index, Payload payload) {
    operation.ledger.require(
        index < count && messages[(int) index].mismatch(payload.bytes) < 0,
        Invariant.GAP_FREE,
        this,
        "arrived changed, or out of order");
  }

  @Override
  public String toString() {
    return "the messages of " + operation;
  }
}
