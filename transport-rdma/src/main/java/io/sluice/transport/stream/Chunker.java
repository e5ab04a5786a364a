package io.sluice.transport.stream;

import io.sluice.transport.Meters;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages that are larger than a slot, a turn's worth of chunks at a time. Streams queue for
 * its one buffer, so each end stages one message at most, while smaller messages go on between the
 * chunks.
 *
 * <p>The queue is weighted fair queueing: the next message is the one that would be through first
 * if all of them could share the link by bytes.
 */
final class Chunker {
  private static final int MIN_CHUNK_BYTES = 64;

  private final FrameWriter writer;
  private final Staging staging;
  private final PriorityQueue<Stream> waiting =
      new PriorityQueue<>(1, Comparator.comparingLong(stream -> stream.finishTime));

  private @Nullable Stream owner;

  /** Whether the owner has waited for the buffer, and has yet to use it. */
  private boolean granted;

  /** The bytes that a stream would have sent so far, had it always had its even share. */
  private long virtualTime;

  private int length;
  private int written;

  /** The bytes that the owner may still write in the turns of the streams that wait for it. */
  private long borrowed;

  Chunker(FrameWriter writer, int maxMessageBytes, Meters meters) {
    this.writer = writer;
    staging = new Staging(maxMessageBytes, meters);
  }

  /** Stages the message, or returns false and schedules the stream once the buffer is its own. */
  <T> boolean begin(Stream stream, T message, Encoder<? super T> encoder, int bytes) {
    if (!(granted && stream.equals(owner)) && !isNext(stream, bytes)) {
      passOn(stream);
      stream.awaitsChunker = true;
      waiting.add(stream);
      return false;
    }
    granted = false;
    virtualTime += bytes / (waiting.size() + 1);
    writer.encodeAgain(message, encoder, staging.allocate(bytes).segment(), 0, bytes);
    owner = stream;
    length = bytes;
    written = 0;
    stream.awaitsChunker = true;
    stream.schedule();
    return true;
  }

  /** Gives the stream's message its finish time, and returns whether it may have the buffer now. */
  private boolean isNext(Stream stream, int bytes) {
    stream.finishTime = Math.max(virtualTime, stream.finishTime) + bytes;
    Stream rival = first();
    return (owner == null || owner.equals(stream))
        && (rival == null || stream.finishTime < rival.finishTime);
  }

  /** The first stream that still waits. */
  private @Nullable Stream first() {
    Stream first;
    while ((first = waiting.peek()) != null && !(first.awaitsChunker && first.isSending())) {
      waiting.remove();
    }
    return first;
  }

  /** Writes chunks if the staged message is the stream's, and returns whether it is. */
  boolean writeChunks(Stream stream, int quantumBytes) {
    if (!stream.equals(owner)) {
      return false;
    }
    int start = written;
    while (writer.reserve(Frames.CHUNK_BYTES + MIN_CHUNK_BYTES)) {
      int bytes = writer.writeChunk(stream.id(), staging.buffer(), length, written);
      written += bytes;
      borrowed -= bytes;
      if (written == length) {
        writer.countMessage(length);
        // It keeps the buffer for one more turn, so that its next message can compete for it.
        stream.awaitsChunker = false;
        break;
      }
      if (written - start > quantumBytes / 2) {
        break;
      }
    }
    return true;
  }

  /** Streams that wait for the buffer take no turns, so in each round its owner gets theirs. */
  void onTurnInOrder(Stream stream) {
    if (stream.equals(owner)) {
      borrowed = waiting.isEmpty() ? 0 : (waiting.size() + 1L) * writer.maxPayload;
    }
  }

  /** The stream that is due one of those turns. */
  @Nullable Stream borrower() {
    return borrowed > 0 && owner != null && owner.awaitsTurn ? owner : null;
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
    owner = first();
    granted = owner != null;
    if (owner != null) {
      waiting.remove();
      owner.awaitsChunker = false;
      owner.schedule();
    }
  }

  /**
   * The bytes that {@code stream} must have ready to get its share, since its rivals' messages
   * leave no gap in which to fetch more. Over all streams, that adds up to about one such message.
   */
  long bytesToHaveReady(Stream stream) {
    int others = waiting.size() + (owner == null ? 0 : 1);
    int rivals = stream.awaitsChunker || stream.equals(owner) ? others - 1 : others;
    return rivals > 0 ? staging.capacity() / rivals : 0;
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
