package io.sluice.transport.stream;

import io.sluice.transport.LittleEndian;
import io.sluice.transport.Meters;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages that are larger than a slot, a chunk per turn. Streams queue for its one buffer,
 * so each end stages one message at most, while smaller messages go on between the chunks.
 */
final class Chunker {
  private static final int MIN_CHUNK_BYTES = 64;

  private final FrameWriter frames;
  private final Staging staging;
  private final ArrayDeque<Stream> waiting = new ArrayDeque<>();
  private @Nullable Stream owner;
  private int length;
  private int written;

  Chunker(FrameWriter frames, int maxMessageBytes, Meters meters) {
    this.frames = frames;
    staging = new Staging(maxMessageBytes, meters);
  }

  /** Stages the message, or returns false and schedules the stream once the buffer is its own. */
  <T> boolean begin(Stream stream, T message, Encoder<? super T> encoder, int bytes) {
    if (owner != null && !owner.equals(stream)) {
      stream.flags |= Stream.AWAITS_STAGING;
      waiting.addLast(stream);
      return false;
    }
    Output.requireSameLength(bytes, encoder.encode(message, staging.allocate(bytes), 0, bytes));
    owner = stream;
    length = bytes;
    written = 0;
    stream.flags |= Stream.CHUNKING;
    stream.schedule();
    return true;
  }

  void writeChunk(Stream stream) {
    if (!frames.reserve(Frames.CHUNK_BYTES + MIN_CHUNK_BYTES)) {
      return;
    }
    int bytes = Math.min(length - written, frames.room() - Frames.CHUNK_BYTES);
    long at = frames.payloadOffset(stream.id);
    frames.memory.set(LittleEndian.INT, at, length);
    frames.memory.set(LittleEndian.INT, at + Integer.BYTES, written);
    MemorySegment.copy(staging.memory(), written, frames.memory, at + Frames.CHUNK_BYTES, bytes);
    frames.commit(Frames.CHUNK, stream.id, Frames.CHUNK_BYTES + bytes);
    written += bytes;
    if (written == length) {
      frames.countMessage(length);
      release(stream);
    }
  }

  /** Passes the buffer on, if {@code stream} has it. */
  void release(Stream stream) {
    if (!stream.equals(owner)) {
      return;
    }
    stream.flags &= ~Stream.CHUNKING;
    do {
      owner = waiting.pollFirst();
    } while (owner != null && owner.is(Stream.OUTPUT_ENDED));
    if (owner != null) {
      owner.flags &= ~Stream.AWAITS_STAGING;
      owner.schedule();
    }
  }

  int waiting() {
    return waiting.size();
  }

  void forgetRetired() {
    waiting.removeIf(stream -> stream.is(Stream.RETIRED));
  }

  void trim() {
    if (owner == null) {
      staging.trim();
    }
  }

  void free() {
    staging.free();
  }
}
