package io.sluice.softnic.tcp;

import io.sluice.softnic.wire.PacketBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Memory in which packets are built or read. A wire's circuits take turns with it. */
public final class SocketBuffer {
  static final int BYTES = 128 * 1024;

  final ByteBuffer view = ByteBuffer.allocateDirect(BYTES);
  final PacketBuffer buffer = new PacketBuffer(MemorySegment.ofBuffer(view));
}
