package io.sluice.verification.fuzz;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.Wire;
import io.sluice.softnic.wire.WireTimers;
import io.sluice.verbs.Address;
import io.sluice.verbs.Listener;
import io.sluice.verbs.Scheme;
import java.lang.ref.Reference;
import java.util.function.Function;

/** A wire of one circuit, whose incoming packets a test supplies and whose outgoing ones vanish. */
final class MockWire implements Wire {
  private static final SegmentBuffer OUTBOUND = SegmentBuffer.allocate(Circuit.MAX_PACKET_BYTES);

  private final WireTimers timers = new WireTimers(() -> 0);
  private PacketHandler handler;
  private Function<Circuit, PacketHandler> acceptor;
  boolean full;

  private final Circuit circuit =
      new Circuit() {
        @Override
        public int claim(int length) {
          return full ? -1 : 0;
        }

        @Override
        public SegmentBuffer outbound() {
          return OUTBOUND;
        }

        @Override
        public void commit() {}

        @Override
        public void flush() {}

        @Override
        public void detach() {}

        @Override
        public void close() {
          handler = null;
        }
      };

  void ring() {
    handler = acceptor.apply(circuit);
  }

  /** The buffer ends with the packet, so that a read past its end throws. */
  void deliver(byte[] packet) {
    if (handler != null) {
      SegmentBuffer buffer = SegmentBuffer.allocate(packet.length);
      buffer.putBytes(0, packet);
      try {
        handler.onPacket(buffer, 0, packet.length);
      } finally {
        Reference.reachabilityFence(buffer);
      }
    }
    // The packet may have closed the circuit.
    if (handler != null) {
      handler.onBurstEnd();
    }
  }

  @Override
  public Listener listen(
      Address address, int backlog, Function<Circuit, PacketHandler> newAcceptor) {
    acceptor = newAcceptor;
    return new Listener() {
      @Override
      public Address address() {
        return address;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Circuit connect(Address address, PacketHandler newHandler) {
    handler = newHandler;
    return circuit;
  }

  @Override
  public Scheme scheme() {
    return Scheme.SHM;
  }

  @Override
  public WireTimers timers() {
    return timers;
  }

  @Override
  public void adopt(Circuit adopted, PacketHandler newHandler) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int progress() {
    return 0;
  }

  @Override
  public void poll() {
    timers.runDue();
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wakeUp() {}

  @Override
  public void close() {}
}
