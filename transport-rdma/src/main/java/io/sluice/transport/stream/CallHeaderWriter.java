package io.sluice.transport.stream;

import io.sluice.buffer.SegmentBuffer;

/** Supplies the header of a stream that this end opens. */
public interface CallHeaderWriter {
  int headerBytes();

  /** Called when the stream's first frame is written, which a deadline in it must count from. */
  void writeHeader(SegmentBuffer target, int offset);
}
