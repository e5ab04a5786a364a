package io.sluice.transport.stream;

import io.sluice.transport.Meters;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages that are larger than a slot, a turn's worth of chunks at a time. Streams queue for
 * its one buffer, so each end stages one message at most, while smaller messages go on between the
 * chunks.
 */
final class Chunker {
  private static final int MIN_CHUNK_BYTES = 64;

  private final FrameWriter writer;
  private final Staging staging;
  private final ArrayDeque<Stream> waiting = new ArrayDeque<>();

  private @Nullable Stream owner;
  private int length;
  private int written;

  Chunker(FrameWriter writer, int maxMessageBytes, Meters meters) {
    this.writer = writer;
    staging = new Staging(maxMessageBytes, meters);
  }

  /** Stages the message, or returns false and schedules the stream once the buffer is its own. */
  <T> boolean begin(Stream stream, T message, Encoder<? super T> encoder, int bytes) {
    if (owner != null && !owner.equals(stream)) {
      stream.awaitsChunker = true;
      waiting.addLast(stream);
      return false;
    }
    writer.encodeAgain(message, encoder, staging.allocate(bytes).segment(), 0, bytes);
    owner = stream;
    length = bytes;
    written = 0;
    stream.awaitsChunker = true;
    stream.schedule();
    return true;
  }

  /** Writes chunks if the staged message is the stream's, and returns whether it is. */
  boolean writeChunks(Stream stream, int quantumBytes) {
    if (!stream.equals(owner)) {
      return false;
    }
    int start = written;
    while (writer.reserve(Frames.CHUNK_BYTES + MIN_CHUNK_BYTES)) {
      written += writer.writeChunk(stream.id(), staging.buffer(), length, written);
      if (written == length) {
        writer.countMessage(length);
        passOn(stream);
        break;
      }
      if (written - start > quantumBytes / 2) {
        break;
      }
    }
    return true;
  }

  /** Lets a stream that has failed give up its place in the queue, and so end at once. */
  void stopWaiting(Stream stream) {
    if (!stream.equals(owner)) {
      stream.awaitsChunker = false;
    }
  }

  /** Gives the buffer to the next stream that waits, if {@code stream} has it. */
  @SuppressWarnings("ReferenceEquality")
  void passOn(Stream stream) {
    if (stream != owner) {
      return;
    }
    stream.awaitsChunker = false;
    do {
      owner = waiting.pollFirst();
    } while (owner != null && !(owner.awaitsChunker && owner.isSending()));
    if (owner != null) {
      owner.awaitsChunker = false;
      owner.schedule();
    }
  }

  int waiting() {
    return waiting.size();
  }

  void forgetClosed() {
    waiting.removeIf(Stream::isClosed);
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
