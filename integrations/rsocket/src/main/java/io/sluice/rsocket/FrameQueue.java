package io.sluice.rsocket;

import io.netty.buffer.ByteBuf;
import io.sluice.Codec;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/**
 * Takes frames from any thread and gives them to one subscriber on demand. Every frame is released
 * once, sent or not.
 */
final class FrameQueue implements Publisher<ByteBuf>, Subscription {
  /** Roughly what a waiting frame takes besides its bytes, so that small frames are bounded too. */
  private static final int FRAME_OVERHEAD_BYTES = 256;

  private final Queue<ByteBuf> urgent = new ConcurrentLinkedQueue<>();
  private final Queue<ByteBuf> ordinary = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable ByteBuf> last = new AtomicReference<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong demand = new AtomicLong();
  private final AtomicInteger drains = new AtomicInteger();
  private final Codec<ByteBuf> codec = new Uncounting();
  private volatile @Nullable Subscriber<? super ByteBuf> subscriber;
  private volatile boolean finished;
  private volatile boolean ended;

  /** The memory of the frames not yet written, those that the subscriber holds included. */
  long bytes() {
    return bytes.get();
  }

  /** The codec to send this queue with: it is how the queue learns that a frame is written. */
  Codec<ByteBuf> codec() {
    return codec;
  }

  /** Queues a frame. An urgent one overtakes the ordinary ones that still wait here. */
  void add(ByteBuf frame, boolean isUrgent) {
    if (finished) {
      frame.release();
      return;
    }
    bytes.addAndGet(cost(frame.readableBytes()));
    (isUrgent ? urgent : ordinary).add(frame);
    drain();
  }

  /** Completes after what is queued and then {@code lastFrame}. Called at most once. */
  void finish(@Nullable ByteBuf lastFrame) {
    if (lastFrame != null) {
      bytes.addAndGet(cost(lastFrame.readableBytes()));
      last.set(lastFrame);
    }
    finished = true;
    drain();
  }

  private static long cost(int frameBytes) {
    return (long) frameBytes + FRAME_OVERHEAD_BYTES;
  }

  @Override
  public void subscribe(Subscriber<? super ByteBuf> actual) {
    actual.onSubscribe(this);
    subscriber = actual;
    drain();
  }

  @Override
  public void request(long count) {
    // Sluice asks for a window at a time, so this cannot overflow.
    demand.addAndGet(count);
    drain();
  }

  @Override
  public void cancel() {
    ended = true;
    drain();
  }

  /** Whichever thread comes first does the work of all that come meanwhile. */
  private void drain() {
    if (drains.getAndIncrement() != 0) {
      return;
    }
    for (int missed = 1; missed != 0; missed = drains.addAndGet(-missed)) {
      Subscriber<? super ByteBuf> actual = subscriber;
      if (actual != null) {
        emit(actual);
      }
      if (ended) {
        for (ByteBuf frame = next(true); frame != null; frame = next(true)) {
          codec.discard(frame);
        }
      }
    }
  }

  private void emit(Subscriber<? super ByteBuf> actual) {
    boolean noMore = finished;
    while (!ended && demand.get() > 0) {
      ByteBuf frame = next(noMore);
      if (frame == null) {
        break;
      }
      demand.decrementAndGet();
      actual.onNext(frame);
    }
    if (noMore && !ended && urgent.isEmpty() && ordinary.isEmpty() && last.get() == null) {
      ended = true;
      actual.onComplete();
    }
  }

  private @Nullable ByteBuf next(boolean noMore) {
    ByteBuf frame = urgent.poll();
    if (frame == null) {
      frame = ordinary.poll();
    }
    return frame == null && noMore ? last.getAndSet(null) : frame;
  }

  private final class Uncounting implements Codec<ByteBuf> {
    private final Codec<ByteBuf> buffers = Codec.byteBuf();

    @Override
    public int encode(ByteBuf frame, MemorySegment target, long offset, int room) {
      int length = buffers.encode(frame, target, offset, room);
      if (length <= room) {
        bytes.addAndGet(-cost(length));
      }
      return length;
    }

    @Override
    public ByteBuf decode(MemorySegment source, long offset, int length) {
      return buffers.decode(source, offset, length);
    }

    @Override
    public void discard(ByteBuf frame) {
      bytes.addAndGet(-cost(frame.readableBytes()));
      buffers.discard(frame);
    }
  }
}
