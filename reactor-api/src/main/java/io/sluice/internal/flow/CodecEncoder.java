package io.sluice.internal.flow;

import io.netty.util.ReferenceCounted;
import io.sluice.Codec;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.stream.Encoder;
import java.lang.foreign.MemorySegment;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** The sending half of a codec, as the transport knows it. */
public record CodecEncoder<T>(Codec<T> codec) implements Encoder<T> {
  /** A codec of Sluice's own that puts a header before each of the user's messages. */
  public interface Envelope {
    int envelopeBytes();
  }

  @Override
  public int encode(T message, MemorySegment target, long offset, int room) {
    return codec.encode(message, target, offset, room);
  }

  @Override
  public int envelopeBytes() {
    return codec instanceof Envelope envelope ? envelope.envelopeBytes() : 0;
  }

  /** Gives a message that will never be sent to Reactor's discard hook, and then to its codec. */
  public void discard(T message, Context context) {
    try {
      if (!isReleasedByHook(message, context)) {
        codec.discard(message);
      }
    } catch (Throwable thrown) {
      Poller.report(thrown);
    }
  }

  private static boolean isReleasedByHook(Object message, Context context) {
    if (!(message instanceof ReferenceCounted counted) || counted.refCnt() == 0) {
      Operators.onDiscard(message, context);
      return false;
    }
    // Held meanwhile: a pool may lend a released buffer to someone else at once.
    int references = counted.retain().refCnt();
    Operators.onDiscard(message, context);
    boolean released = counted.refCnt() < references;
    counted.release();
    return released;
  }
}
