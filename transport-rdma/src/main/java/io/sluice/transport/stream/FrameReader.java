package io.sluice.transport.stream;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.transport.Fault;
import io.sluice.transport.TransportException;
import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.TurnBudget;
import org.jspecify.annotations.Nullable;

/**
 * The way up: checks the frames of a slot and hands each to its stream, which decodes it where it
 * lies. The peer may be changing the bytes, so each field is read once and then checked.
 */
final class FrameReader {
  final Reassembler reassembler;

  private final Multiplexer multiplexer;
  private final StreamTable table;
  private final Poller poller;
  private final TurnBudget budget;
  private final int maxMessageBytes;
  private final MessageCursor cursor;

  // Where in its slot the last read stopped for want of time, and on which stream.
  private int resumeAt;
  private long resumeId = Stream.NO_ID;

  FrameReader(Multiplexer multiplexer, Poller poller, int maxMessageBytes) {
    this.multiplexer = multiplexer;
    this.poller = poller;
    budget = poller.budget();
    this.maxMessageBytes = maxMessageBytes;
    table = multiplexer.table;
    cursor = new MessageCursor(maxMessageBytes);
    reassembler = new Reassembler(maxMessageBytes, multiplexer.meters);
  }

  /** Returns false if the turn's time ran out first. The same slot must then be read again. */
  boolean read(SegmentBuffer slot, int offset, int length) {
    int end = offset + length;
    long id = resumeId;
    for (int frame = offset + resumeAt; frame < end; ) {
      int at = frame + Frames.WORD_BYTES;
      require(at <= end);
      int word = slot.getInt(frame);
      if ((word & Frames.SAME_STREAM) == 0) {
        require(end - at >= Long.BYTES);
        id = slot.getLong(at);
        at += Long.BYTES;
      }
      int payload = word >>> Frames.LENGTH_SHIFT;
      require(payload <= end - at && id >= 0);

      if ((word & Frames.PADDING_BITS) == Frames.PADDING_BITS) {
        frame = at + payload;
      } else if (budget.isSpent()) {
        resumeAt = frame - offset;
        resumeId = id;
        return false;
      } else if ((word & Frames.TYPE_MASK) == Frames.DATA) {
        frame = onData(table.find(id), slot, at, payload, end);
      } else {
        onOtherFrame(word, id, slot, at, payload);
        budget.spend(1);
        frame = at + payload;
      }
      if (frame < end) {
        poller.restoreThread();
      }
    }
    resumeAt = 0;
    resumeId = Stream.NO_ID;
    return true;
  }

  /** Delivers this message and those right behind it, and returns where the next frame starts. */
  private int onData(@Nullable Stream stream, SegmentBuffer slot, int at, int length, int end) {
    if (stream == null || !takesMessage(stream, length)) {
      return at + length;
    }
    MessageCursor messages = cursor.wrap(slot, at, length, end);
    stream.deliver(messages, budget.stride());
    int count = messages.count();
    int next = messages.offset() + messages.length();
    multiplexer.meters.onReceived(count, next - at - (count - 1) * Frames.WORD_BYTES);
    budget.spend(count);
    return next;
  }

  private void onChunk(Stream stream, SegmentBuffer slot, int at, int payload) {
    require(payload >= Frames.CHUNK_BYTES);
    int length = reassembler.add(stream, slot, at, payload);
    if (length > 0) {
      multiplexer.meters.onReceived(1, length);
      stream.deliver(cursor.wrap(reassembler.message(), 0, length, length), 1);
    }
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw TransportException.violation("sent a frame with a wrong length, count or stream");
    }
  }

  /** Checks a whole message, and returns whether its stream still wants it. */
  private boolean takesMessage(Stream stream, int length) {
    require(length <= maxMessageBytes);
    if (!stream.isReceiving()) {
      return false;
    }
    reassembler.requireWhole(stream);
    return true;
  }

  private void onOtherFrame(int word, long id, SegmentBuffer slot, int at, int payload) {
    int type = word & Frames.TYPE_MASK;
    if (type == Frames.REQUEST && multiplexer.hasWholeCalls) {
      onRequest(id, slot, at, payload);
    } else if (type == Frames.LAST && multiplexer.hasWholeCalls) {
      onLast(table.find(id), slot, at, payload);
    } else if (type == Frames.OPEN) {
      require(payload >= Frames.OPEN_BYTES);
      boolean firstMessage = (slot.getUnsignedByte(at + Long.BYTES) & 1) != 0;
      open(
          id,
          slot.getLong(at),
          firstMessage,
          slot,
          at + Frames.OPEN_BYTES,
          payload - Frames.OPEN_BYTES);
    } else if (type == Frames.DRAIN) {
      multiplexer.onPeerDraining();
    } else if (type == Frames.DRAINED) {
      multiplexer.onPeerDrained();
    } else if (type == Frames.RECALL) {
      multiplexer.acceptor.onRecall(readCount(slot, at, payload));
    } else if (type == Frames.RECALLED) {
      multiplexer.acceptor.onRecalled(readCount(slot, at, payload));
    } else if ((type > 0 && type < Frames.DRAIN) || type == Frames.TYPE) {
      Stream stream = table.find(id);
      if (stream != null) {
        onStreamFrame(type, stream, slot, at, payload);
      }
    } else if ((word & Frames.SKIPPABLE) == 0) {
      throw TransportException.violation("sent a frame of unknown type " + type);
    }
  }

  private @Nullable Stream open(
      long id, long demand, boolean firstMessage, SegmentBuffer slot, int header, int headerBytes) {
    require(demand >= 0 && headerBytes <= Frames.MAX_CALL_HEADER_BYTES);
    return multiplexer.accept(id, demand, firstMessage, slot, header, headerBytes);
  }

  private void onRequest(long id, SegmentBuffer slot, int at, int payload) {
    require(payload >= Frames.REQUEST_BYTES);
    int headerBytes = slot.getUnsignedShort(at + Long.BYTES);
    int prefix = Frames.REQUEST_BYTES + headerBytes;
    require(prefix <= payload);
    Stream stream = open(id, slot.getLong(at), true, slot, at + Frames.REQUEST_BYTES, headerBytes);
    onLast(stream, slot, at + prefix, payload - prefix);
  }

  private void onLast(@Nullable Stream stream, SegmentBuffer slot, int at, int length) {
    if (stream != null && takesMessage(stream, length)) {
      multiplexer.meters.onReceived(1, length);
      stream.deliverLast(cursor.wrap(slot, at, length, at + length));
    } else if (stream != null) {
      stream.endInput(null);
    }
  }

  private void onStreamFrame(int type, Stream stream, SegmentBuffer slot, int at, int payload) {
    switch (type) {
      case Frames.DEMAND -> stream.onDemand(readCount(slot, at, payload));
      case Frames.CANCEL -> stream.onCancel((int) readCount(slot, at, payload));
      case Frames.RECEIPT -> stream.onReceipt();
      case Frames.ERROR -> stream.onPeerFailed(readError(slot, at, payload));
      case Frames.TYPE -> {
        require(payload <= Frames.MAX_CALL_HEADER_BYTES);
        stream.onType(slot.getText(at, payload));
      }
      case Frames.COMPLETE -> {
        reassembler.requireWhole(stream);
        stream.endInput(null);
      }
      case Frames.MARK -> {
        if (stream.isReceiving()) {
          reassembler.requireWhole(stream);
          stream.onMark();
        }
      }
      default -> {
        if (stream.isReceiving()) {
          onChunk(stream, slot, at, payload);
        }
      }
    }
  }

  private static long readCount(SegmentBuffer slot, int at, int payload) {
    require(payload >= Long.BYTES);
    long count = slot.getLong(at);
    require(count >= 0);
    return count;
  }

  private static TransportException readError(SegmentBuffer slot, int at, int payload) {
    require(payload >= Frames.ERROR_BYTES);
    return new TransportException(
        Fault.of(slot.getUnsignedByte(at), Fault.SOURCE_FAILED),
        slot.getText(at + Frames.ERROR_BYTES, payload - Frames.ERROR_BYTES),
        null,
        slot.getInt(at + 2),
        (slot.getUnsignedByte(at + 1) & 1) != 0);
  }
}
