package io.sluice.transport.stream;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.sluice.Codec;
import io.sluice.buffer.SegmentBuffer;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.internal.flow.Receiver;
import io.sluice.internal.flow.Sender;
import io.sluice.port.Slot;
import io.sluice.port.SlotPort;
import io.sluice.transport.Limits;
import io.sluice.transport.Meters;
import io.sluice.transport.TransportException;
import io.sluice.transport.link.Hello;
import io.sluice.transport.link.Link;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.Completion;
import io.sluice.verification.races.QuietFabric;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.L_Result;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Messages and demand on their way from another thread to a stream. */
public final class HandOffRaces {
  private static final Hello HELLO = Hello.of(Limits.DEFAULT, 0, 0, 0);

  private HandOffRaces() {}

  /** A port that always has room, under a link with more credits than any race here spends. */
  private static final class Open implements SlotPort, Link.Owner {
    private static final int BYTES = 256;
    private final SegmentBuffer buffer = SegmentBuffer.allocate(BYTES);

    Multiplexer streams(Poller poller) {
      Meters meters = new Meters(() -> 0);
      Link link = new Link(this, BYTES, 8, true, this, meters);
      return new Multiplexer(
          link, true, HELLO, HELLO, (_, _, _, _) -> {}, meters, poller, () -> {});
    }

    @Override
    public int cqCredits() {
      return 1;
    }

    @Override
    public Slot claim(int bytes) {
      return new Slot(buffer, 1).wrap(buffer, 0, BYTES);
    }

    @Override
    public void commit(int length) {}

    @Override
    public void abandon() {}

    @Override
    public void flush() {}

    @Override
    public void release(int count) {}

    @Override
    public boolean resume() {
      return true;
    }

    @Override
    public void onCompletion(Completion completion) {}

    @Override
    public void close() {}

    @Override
    public boolean onData(SegmentBuffer slot, int offset, int length) {
      return true;
    }

    @Override
    public void onControl(int kind) {}
  }

  /** A send whose source has been asked for its first window. The log is what became of each. */
  private static final class Sending implements Codec<String> {
    final QuietFabric fabric = new QuietFabric();
    final Multiplexer streams = new Open().streams(fabric.poller);
    final StringBuilder log = new StringBuilder();
    final Sender<String> sender =
        new Sender<>(
            fabric.poller,
            streams.main(),
            new CodecEncoder<>(this),
            Context.empty(),
            Mono.never()) {
          @Override
          protected void onSourceCompleted() {
            log.append("end");
          }

          @Override
          protected void onSourceFailed(Throwable failure) {
            log.append(failure);
          }

          @Override
          public void onOutputEnded(TransportException failure) {}
        };

    Sending() {
      fabric.poller.onStart();
      streams.main().onDemand(Stream.UNBOUNDED);
      sender.sendAll(subscriber -> subscriber.onSubscribe(Operators.emptySubscription()));
      streams.write();
      fabric.poller.onLeave();
    }

    void turn() {
      fabric.drive(1);
      streams.write();
    }

    @Override
    public int encode(String message, MemorySegment target, long offset, int room) {
      log.append("sent-").append(message).append(' ');
      return 0;
    }

    @Override
    public void discard(String message) {
      log.append("discarded-").append(message).append(' ');
    }

    @Override
    public String decode(MemorySegment source, long offset, int length) {
      throw new UnsupportedOperationException();
    }
  }

  @JCStressTest
  @Outcome(id = "sent-a sent-b end", expect = ACCEPTABLE, desc = "In order, and then the end.")
  @State
  public static class EmitAgainstTurn {
    private final Sending sending = new Sending();

    @Actor
    public void source() {
      sending.sender.onNext("a");
      sending.sender.onNext("b");
      sending.sender.onComplete();
    }

    @Actor
    public void poller() {
      sending.turn();
      sending.turn();
    }

    @Arbiter
    public void afterwards(L_Result result) {
      sending.turn();
      result.r1 = sending.log.toString();
    }
  }

  @JCStressTest
  @Outcome(
      id = {"sent-a sent-b", "sent-a discarded-b", "discarded-a discarded-b"},
      expect = ACCEPTABLE,
      desc = "Each was sent or discarded, once, and none was sent after a gap.")
  @State
  public static class EmitAgainstCancel {
    private final Sending sending = new Sending();

    @Actor
    public void source() {
      sending.sender.onNext("a");
      sending.sender.onNext("b");
    }

    @Actor
    public void poller() {
      sending.turn();
      sending.sender.stop();
    }

    @Arbiter
    public void afterwards(L_Result result) {
      sending.turn();
      result.r1 = sending.log.toString().strip();
    }
  }

  @JCStressTest
  @Outcome(id = "7", expect = ACCEPTABLE, desc = "All demand reached the stream, once.")
  @State
  public static class RequestAgainstSubscribe {
    private final QuietFabric fabric = new QuietFabric();
    private final Stream stream = new Open().streams(fabric.poller).main();
    private final Receiver<Integer> receiver = Receiver.of(fabric.poller, stream);

    @Actor
    public void other() {
      receiver.request(2);
      receiver.request(4);
    }

    @Actor
    public void poller() {
      fabric.poller.onStart();
      receiver.subscribe(
          new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
              subscription.request(1);
            }
          },
          Codec.int32());
      fabric.drive(1);
    }

    @Arbiter
    public void afterwards(I_Result result) {
      fabric.drive(1);
      result.r1 = (int) stream.firstDemand();
    }
  }

  @JCStressTest
  @Outcome(id = "18", expect = ACCEPTABLE, desc = "All came out, in order.")
  @State
  public static class BacklogGrowsAgainstPoll {
    private final Backlog<Integer> backlog = new Backlog<>(Outbox.MAX_WINDOW);
    private int inOrder;

    @Actor
    public void source() {
      for (int number = 0; number < 18; number++) {
        backlog.offer(number);
      }
    }

    @Actor
    public void poller() {
      for (int tries = 0; tries < 20; tries++) {
        Integer number = backlog.poll();
        inOrder += (number != null && number == inOrder) ? 1 : 0;
      }
    }

    @Arbiter
    public void afterwards(I_Result result) {
      poller();
      result.r1 = inOrder;
    }
  }
}
