package io.sluice.softnic.shm;

import static java.util.Objects.requireNonNull;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.AcceptPause;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireViolation;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A socket and its two rings. After the hello, a zero on the socket means "look", and any other
 * byte is the {@link ShmError} that keeps the listener from the rings.
 */
final class ShmCircuit implements Circuit {
  /** "SLUICE", then the version of the rings and packets. The ring file's id follows. */
  private static final long MAGIC = 0x534c5549_43450001L;

  private static final byte BELL = 0;
  private static final int NAMING_BYTES = 2 * Long.BYTES;

  /** One more byte says that the file is ready. */
  private static final int HELLO_BYTES = NAMING_BYTES + 1;

  /**
   * About a slot, so that one peer cannot hold the poller, and what it sent is still in the cache.
   */
  private static final int BURST_BYTES = 33 * 1024;

  /** Less than a starved writer has filled, so that its reader always comes to check on it. */
  private static final int ROOM_CHECK_BYTES = Ring.CAPACITY / 4;

  private final SocketChannel socket;
  private final ByteBuffer hello = ByteBuffer.allocate(HELLO_BYTES);
  private ShmWire wire;
  private @Nullable SelectionKey key;
  private @Nullable PacketHandler handler;
  private @Nullable RingFile rings;
  private long roomCheckedAt;
  private long trafficSeen;
  private boolean starved;
  private boolean flowing;
  private boolean reading;
  private boolean lending;
  private boolean closed;

  /** Whether the wire looks at the ring in every turn. Otherwise the peer rings the bell. */
  boolean watched;

  ShmCircuit(ShmWire wire, SocketChannel socket) {
    this.wire = wire;
    this.socket = socket;
  }

  /** Names the rings before making them, so that the listener can remove them if this end dies. */
  void greet() throws IOException {
    long id = ThreadLocalRandom.current().nextLong();
    write(hello.putLong(MAGIC).putLong(id).flip());
    rings = RingFile.create(wire.directory.ringFile(id));
    ringBell();
  }

  void attach(ShmWire newWire, PacketHandler newHandler) {
    wire = newWire;
    handler = newHandler;
    key = wire.register(socket, SelectionKey.OP_READ, this::onReadable);
    watch();
  }

  private void watch() {
    if (!watched && rings != null && key != null) {
      watched = true;
      rings.inbound.announce(Ring.AWAKE);
      wire.watch(this);
    }
  }

  @Override
  public int claim(int length) {
    if (rings == null || closed || lending) {
      return -1;
    }
    if (!watched) {
      watch();
    }
    int offset = rings.outbound.claim(length);
    if (offset < 0) {
      starved = true;
      if (rings.outbound.isCorrupt()) {
        // Later, because a handler is never called from inside its own claim.
        wire.timers().timer(this::onCorruptPosition).start(0);
      }
    }
    return offset;
  }

  private void onCorruptPosition() {
    end(
        PacketHandler.Ending.VIOLATION,
        WireViolation.explain("a ring position that it cannot be at"));
  }

  @Override
  public SegmentBuffer outbound() {
    return requireNonNull(rings).outbound.buffer();
  }

  @Override
  public void commit() {
    requireNonNull(rings).outbound.commit();
  }

  @Override
  public boolean lends() {
    return true;
  }

  @Override
  public int lend(int maxLength) {
    if (rings == null || closed) {
      return -1;
    }
    if (!watched) {
      watch();
    }
    int offset = rings.outbound.lend(maxLength);
    lending = offset >= 0;
    return offset;
  }

  @Override
  public void commitLoan(int length) {
    requireNonNull(rings).outbound.commitLoan(length);
    lending = false;
  }

  @Override
  public void cancelLoan() {
    lending = false;
    unmapIfClosed();
  }

  @Override
  public void flush() {
    if (rings != null && rings.outbound.rouse(Ring.ASLEEP)) {
      ringBell();
    }
  }

  private void ringBell() {
    write(wire.scratch.clear().put(BELL).flip());
  }

  private void write(ByteBuffer bytes) {
    try {
      socket.write(bytes);
    } catch (IOException gone) {
      // The next poll finds the socket closed, and reports it.
    }
  }

  /** Delivers a burst of packets, and returns whether there was one. */
  boolean receive() {
    RingFile file = rings;
    if (file == null || !file.inbound.hasRecord()) {
      flowing = false;
      return false;
    }
    // A packet that ends a silence is most likely alone, and looking for a second costs a cache
    // miss.
    read(file, flowing ? BURST_BYTES : 0);
    return true;
  }

  /** Reads one packet, and any more that start within {@code maxBytes}. */
  private void read(RingFile file, int maxBytes) {
    PacketHandler receiver = requireNonNull(handler);
    Ring inbound = file.inbound;
    long last = inbound.position() + maxBytes;
    flowing = true;
    reading = true;
    try {
      while (inbound.read(receiver) && inbound.position() <= last && !closed) {}
      receiver.onBurstEnd();
      if (inbound.position() - roomCheckedAt >= ROOM_CHECK_BYTES) {
        offerRoom(file);
      }
    } catch (WireViolation violation) {
      end(PacketHandler.Ending.VIOLATION, violation.explanation());
    } finally {
      reading = false;
      unmapIfClosed();
    }
  }

  private void offerRoom(RingFile file) {
    roomCheckedAt = file.inbound.position();
    if (file.outbound.rouse(Ring.STARVED)) {
      ringBell();
    }
  }

  /** Asks the peer for the bell. A full fence and {@link #hasWork} must follow. */
  void announceSleep() {
    if (rings != null) {
      rings.inbound.announce(starved ? Ring.STARVED : Ring.ASLEEP);
    }
  }

  void announceAwake() {
    if (rings != null) {
      rings.inbound.announce(Ring.AWAKE);
    }
  }

  boolean hasWork() {
    if (rings == null) {
      return false;
    }
    if (starved && rings.outbound.hasRoom()) {
      starved = false;
      return true;
    }
    return rings.inbound.hasRecord();
  }

  /** Stops being watched if nothing has moved since the last call, and returns whether it did. */
  boolean park() {
    if (rings == null) {
      return false;
    }
    long traffic = rings.inbound.position() + rings.outbound.position();
    if (traffic != trafficSeen) {
      trafficSeen = traffic;
      return false;
    }
    announceSleep();
    VarHandle.fullFence();
    watched = hasWork();
    if (watched) {
      announceAwake();
    }
    return !watched;
  }

  void onReadable() {
    try {
      boolean greeted = rings != null;
      if (socket.read(greeted ? wire.scratch.clear() : hello) < 0) {
        onHangUp();
        return;
      }
      if (!greeted) {
        onHello();
      } else if (wire.scratch.position() > 0 && wire.scratch.get(0) != BELL) {
        end(PacketHandler.Ending.LOST, explain(ShmError.ofCode(wire.scratch.get(0))));
      }
      if (!closed) {
        watch();
        receive();
      }
    } catch (WireViolation violation) {
      end(PacketHandler.Ending.VIOLATION, violation.explanation());
    } catch (IOException e) {
      onHangUp();
    }
  }

  private void onHello() {
    if (hello.position() >= Long.BYTES && hello.getLong(0) != MAGIC) {
      throw new WireViolation("a greeting that is not this version's");
    }
    if (hello.hasRemaining()) {
      return;
    }
    try {
      rings = RingFile.open(namedRings());
    } catch (IOException e) {
      ShmError error = ShmError.of(e);
      if (error == ShmError.NO_DESCRIPTORS) {
        // The peer waits, as it would have in the backlog, until its handshake times out.
        requireNonNull(key).interestOps(0);
        wire.timers().timer(this::retryHello).start(AcceptPause.PAUSE_NANOS);
        return;
      }
      write(wire.scratch.clear().put(error.code).flip());
      end(PacketHandler.Ending.LOST, explain(error));
    }
  }

  private void retryHello() {
    if (key != null) {
      key.interestOps(SelectionKey.OP_READ);
      onReadable();
    }
  }

  private Path namedRings() {
    return wire.directory.ringFile(hello.getLong(Long.BYTES));
  }

  private static String explain(ShmError error) {
    return "The listener could not map the rings: %s. %s".formatted(error.why, error.remedy);
  }

  // What the peer wrote before it went is still in the ring, and comes first.
  private void onHangUp() {
    if (rings != null && !closed) {
      read(rings, Ring.CAPACITY);
    }
    end(
        PacketHandler.Ending.LOST,
        "The peer went away without disconnecting: its process ended, or it dropped the connection."
            + " See its log, then connect again.");
  }

  /** Ends the circuit if its file has been truncated, and returns whether it had. */
  boolean endIfTruncated() {
    boolean truncated = rings != null && rings.isTruncated();
    if (truncated) {
      end(
          PacketHandler.Ending.VIOLATION,
          WireViolation.explain("a ring file that it then truncated"));
      close();
    }
    return truncated;
  }

  private void end(PacketHandler.Ending ending, String explanation) {
    if (!closed) {
      requireNonNull(handler).onEnd(ending, explanation);
    }
  }

  @Override
  public void detach() {
    if (key != null) {
      key.cancel();
      key = null;
      wire.forget(this);
      watched = false;
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    detach();
    try (socket) {
      // The descriptor lives until the selector's next poll, and the peer should not wait for that.
      socket.shutdownOutput();
    } catch (IOException alreadyGone) {
      // Closed either way.
    }
    if (rings == null && hello.position() >= NAMING_BYTES && hello.getLong(0) == MAGIC) {
      ShmDirectory.delete(namedRings());
    }
    unmapIfClosed();
  }

  /** A codec may be reading or writing in the rings, and they must outlast it. */
  private void unmapIfClosed() {
    if (closed && !reading && !lending && rings != null) {
      rings.close();
      rings = null;
    }
  }
}
