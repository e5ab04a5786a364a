package io.sluice.perf.compare.contenders;

import java.io.File;
import java.util.function.LongConsumer;
import org.agrona.IoUtil;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/** A bare ring each way in a mapped file: no connection, no streams and no liveness. */
public final class AgronaRing extends Polled {
  private static final int FILE_BYTES = (1 << 20) + RingBufferDescriptor.TRAILER_LENGTH;
  private static final int READ_LIMIT = 256;

  @Override
  public String serve(WorkSpec work) {
    PolledPipe pipe = new Rings(work, "replies", "requests");
    answer(work, () -> pipe);
    return work.folder().toString();
  }

  @Override
  public RoundDriver connect(WorkSpec work, String address) {
    return drive(work, new Rings(work, "requests", "replies"));
  }

  private static OneToOneRingBuffer map(File file) {
    return new OneToOneRingBuffer(
        new UnsafeBuffer(
            file.exists()
                ? IoUtil.mapExistingFile(file, "ring")
                : IoUtil.mapNewFile(file, FILE_BYTES)));
  }

  private static final class Rings implements PolledPipe, MessageHandler {
    private final OneToOneRingBuffer out;
    private final OneToOneRingBuffer in;
    private final CheckedPayload payload;
    private LongConsumer receiver = _ -> {};

    Rings(WorkSpec work, String out, String in) {
      this.out = map(work.folder().resolve(out).toFile());
      this.in = map(work.folder().resolve(in).toFile());
      payload = new CheckedPayload(work.size());
    }

    @Override
    public boolean offer(long sequence) {
      int index = out.tryClaim(1, payload.size());
      if (index < 0) {
        return false;
      }
      payload.write(sequence, out.buffer(), index);
      out.commit(index);
      return true;
    }

    @Override
    public int poll(LongConsumer receiver) {
      this.receiver = receiver;
      return in.read(this, READ_LIMIT);
    }

    @Override
    public void onMessage(int type, MutableDirectBuffer buffer, int index, int length) {
      receiver.accept(payload.read(buffer, index, length));
    }
  }
}
