package io.sluice.softnic.tcp;

import io.sluice.buffer.SegmentBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Memory in which packets are built or read. A wire's circuits take turns with it. */
public final class SocketBuffer {
  static final int BYTES = 128 * 1024;

  final ByteBuffer view = ByteBuffer.allocateDirect(BYTES);
  final SegmentBuffer buffer = new SegmentBuffer(MemorySegment.ofBuffer(view));
}
