package io.sluice.transport.stream;

import io.sluice.transport.Fault;
import io.sluice.transport.LittleEndian;
import io.sluice.transport.Meter;
import io.sluice.transport.TransportException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the peer's frames and hands each to its stream. It never queues, so slots always drain.
 */
final class FrameReader {
  private final Multiplexer multiplexer;
  private final Reassembler reassembly;
  private final int maxMessageBytes;
  private MemorySegment viewed = MemorySegment.NULL;
  private ByteBuffer view = ByteBuffer.allocate(0);

  FrameReader(Multiplexer multiplexer, int maxMessageBytes) {
    this.multiplexer = multiplexer;
    this.maxMessageBytes = maxMessageBytes;
    reassembly = new Reassembler(maxMessageBytes, multiplexer.meters);
  }

  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  void read(MemorySegment memory, long offset, int length) {
    if (memory != viewed) {
      viewed = memory;
      view = LittleEndian.view(memory);
    }
    ByteBuffer words = view;
    int end = (int) offset + length;
    long id = -1;
    Stream stream = null;
    int messages = 0;
    long messageBytes = 0;
    for (int at = (int) offset; at < end; ) {
      require(end - at >= Frames.WORD_BYTES);
      int word = words.getInt(at);
      at += Frames.WORD_BYTES;
      if ((word & Frames.SAME_STREAM) == 0) {
        require(end - at >= Long.BYTES);
        id = words.getLong(at);
        at += Long.BYTES;
        stream = multiplexer.find(id);
      }
      int payload = word >>> Frames.LENGTH_SHIFT;
      require(payload <= end - at && id >= 0);
      int type = word & Frames.TYPE_MASK;
      if (type == Frames.DATA && stream != null) {
        require(payload <= maxMessageBytes);
        if (!stream.is(Stream.INPUT_ENDED)) {
          reassembly.requireWhole(stream);
          stream.deliver(memory, at, payload);
          messages++;
          messageBytes += payload;
        }
      } else if (type == Frames.OPEN) {
        stream = onOpen(id, memory, at, payload);
      } else {
        onOtherFrame(word, id, stream, memory, at, payload);
      }
      at += payload;
    }
    count(messages, messageBytes);
  }

  private void count(int messages, long bytes) {
    multiplexer.meters.add(Meter.MESSAGES_RECEIVED, messages);
    multiplexer.meters.add(Meter.BYTES_RECEIVED, bytes);
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw TransportException.violation("sent a frame with a wrong length, count or stream");
    }
  }

  private @Nullable Stream onOpen(long id, MemorySegment memory, long at, int payload) {
    require(payload >= Frames.OPEN_BYTES && payload - Frames.OPEN_BYTES <= Output.MAX_HEADER_BYTES);
    long demand = memory.get(LittleEndian.LONG, at);
    require(demand >= 0);
    boolean firstMessage = (memory.get(ValueLayout.JAVA_BYTE, at + Long.BYTES) & 1) != 0;
    return multiplexer.accept(
        id, demand, firstMessage, memory, at + Frames.OPEN_BYTES, payload - Frames.OPEN_BYTES);
  }

  private void onOtherFrame(
      int word, long id, @Nullable Stream stream, MemorySegment memory, long at, int payload) {
    int type = word & Frames.TYPE_MASK;
    if (type == Frames.DRAIN) {
      multiplexer.onPeerDraining();
    } else if (type == Frames.DRAINED) {
      multiplexer.onPeerDrained();
    } else if (type == 0 || type > Frames.DRAINED) {
      if ((word & Frames.SKIPPABLE) == 0) {
        throw TransportException.violation("sent a frame of unknown type " + type);
      }
    } else if (stream == null) {
      multiplexer.requireUsed(id);
    } else if (type == Frames.DEMAND || type == Frames.CANCEL) {
      require(payload >= Long.BYTES);
      long number = memory.get(LittleEndian.LONG, at);
      require(number >= 0);
      if (type == Frames.DEMAND) {
        onDemand(stream, number);
      } else {
        onCancel(stream, (int) number);
      }
    } else if (type == Frames.RECEIPT) {
      onReceipt(stream);
    } else {
      onOrderedFrame(type, stream, memory, at, payload);
    }
  }

  private void onOrderedFrame(int type, Stream stream, MemorySegment memory, long at, int payload) {
    if (type == Frames.ERROR) {
      require(payload >= Frames.ERROR_BYTES);
      multiplexer.meters.add(Meter.ERRORS, stream.sink == null ? 0 : 1);
      stream.endInput(readError(memory, at, payload));
    } else if (stream.is(Stream.INPUT_ENDED)) {
      if (type == Frames.COMPLETE) {
        stream.endInput(null);
      }
    } else if (type == Frames.CHUNK) {
      require(payload >= Frames.CHUNK_BYTES);
      int whole = reassembly.onChunk(stream, memory, at, payload);
      if (whole >= 0) {
        count(1, whole);
      }
    } else {
      reassembly.requireWhole(stream);
      if (type == Frames.COMPLETE) {
        stream.endInput(null);
      } else {
        stream.flags |= Stream.RECEIPT_DUE;
        multiplexer.output.announce(stream);
      }
    }
  }

  private static TransportException readError(MemorySegment memory, long at, int payload) {
    return new TransportException(
        Fault.of(memory.get(ValueLayout.JAVA_BYTE, at), Fault.SOURCE_FAILED),
        LittleEndian.getText(memory, at + Frames.ERROR_BYTES, payload - Frames.ERROR_BYTES),
        null,
        memory.get(LittleEndian.INT, at + 2),
        (memory.get(ValueLayout.JAVA_BYTE, at + 1) & 1) != 0);
  }

  private void onDemand(Stream stream, long count) {
    stream.peerDemand = Stream.addDemand(stream.peerDemand, count);
    multiplexer.output.setStarved(stream, false);
    if (stream.source != null) {
      stream.schedule();
    }
  }

  private static void onCancel(Stream stream, int delivered) {
    // A subscriber that cancels after its last message, as take(n) does, has still had them all.
    if (delivered == stream.sent) {
      onReceipt(stream);
    }
    stream.endOutput(
        new TransportException(Fault.CANCELLED, "The peer cancelled the stream before its end."));
  }

  private static void onReceipt(Stream stream) {
    if (stream.is(Stream.AWAITS_RECEIPT)) {
      stream.flags &= ~(Stream.AWAITS_RECEIPT | Stream.MARK_DUE);
      if (stream.source != null) {
        stream.source.onReceipt();
      }
    }
  }

  Reassembler reassembly() {
    return reassembly;
  }
}
