package io.sluice.verification.fuzz;

import static io.sluice.WireBytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.softnic.NicModel;
import io.sluice.softnic.SoftFabric;
import io.sluice.verbs.Access;
import io.sluice.verbs.Address;
import io.sluice.verbs.CompletionQueue;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.ServiceType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any packets, at a software NIC that has work of every kind posted. Nothing is thrown, no request
 * ends twice or never, and no byte changes outside what the peer was given.
 */
class PacketFuzzTest {
  private static final int DIALS = 1;
  private static final int IWARP = 2;
  private static final int ZONE = 64;
  private static final int RECEIVES = 3;
  private static final int SENDS = 4;

  // A guard, the exposed zone, a guard, the local zone, a guard.
  private static final MemorySegment MEMORY = Arena.global().allocate(5 * ZONE, ZONE);
  private static final MemorySegment UNTOUCHED = Arena.global().allocate(ZONE);

  private static byte[] packet(int type, int flags, int done, int value, Object... body) {
    return bytes((byte) type, (byte) flags, (short) done, value, bytes(body));
  }

  static Stream<byte[]> seeds() {
    byte[] listens = {0};
    byte[] connect = packet(1, 0, 0, 0x01060202, 5, "hello");
    byte[] ready = packet(4, 0, 0, 0);
    byte[] accept = packet(2, 0, 0, 0x01060202, 5);
    return Stream.of(
        Pieces.join(
            listens,
            connect,
            ready,
            packet(6, 0, 0, 0, "a"),
            packet(6, 3, 1, 9, "b"),
            packet(5, 0, 0, 0)),
        Pieces.join(
            new byte[] {IWARP},
            connect,
            ready,
            packet(7, 0, 0, 0, 0L, 0, 3, "ab"),
            packet(7, 3, 0, 0, 2L, 0, 1, "c")),
        Pieces.join(
            listens,
            connect,
            ready,
            new byte[0],
            packet(8, 1, 0, 0, 0L, 0, ZONE),
            packet(8, 1, 0, 0, 1L, 0, ZONE),
            new byte[0]),
        Pieces.join(
            listens,
            connect,
            ready,
            packet(9, 1, 0, 0, 8L, 0, 8, 0L, 1L),
            packet(10, 1, 0, 0, 8L, 0, 8, 1L, 0L)),
        Pieces.join(
            new byte[] {DIALS},
            accept,
            packet(12, 1, 1, 0, 7L),
            packet(11, 0, 3, 0),
            packet(12, 1, 3, 0, 7L)),
        Pieces.join(new byte[] {DIALS}, accept, packet(13, 0, 0, 0), packet(13, 0, 0, 2)),
        Pieces.join(new byte[] {DIALS}, packet(3, 0, 0, 0, 28, "no")));
  }

  /** The first piece picks the role and the profile. An empty one fills the wire, or empties it. */
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void packets(byte[] input) {
    List<byte[]> pieces = Pieces.split(input);
    if (pieces.isEmpty() || pieces.getFirst().length == 0) {
      return;
    }
    MEMORY.fill((byte) 0);
    Nic nic = new Nic(pieces.removeFirst()[0]);
    pieces.forEach(nic::deliver);
    nic.close();
    for (int guard = 0; guard < 5; guard += 2) {
      assertThat(zone(guard).mismatch(UNTOUCHED))
          .as("a changed byte of guard %d", guard)
          .isEqualTo(-1);
    }
  }

  private static MemorySegment zone(int index) {
    return MEMORY.asSlice((long) index * ZONE, ZONE);
  }

  private static final class Nic {
    private final MockWire wire = new MockWire();
    private final List<Long> ended = new ArrayList<>();
    private final SoftFabric fabric;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final MemoryRegion exposed;
    private final MemoryRegion local;
    private QueuePair queuePair;
    private Endpoint established;
    private int posted;

    Nic(int mode) {
      fabric =
          new SoftFabric(
              wire, ((mode & IWARP) == 0 ? NicModel.roce() : NicModel.iwarp()).build(), 1, null);
      domain = fabric.devices().getFirst().allocateDomain();
      completions = fabric.devices().getFirst().createCompletionQueue(RECEIVES + SENDS);
      exposed =
          domain.register(
              zone(1),
              Set.of(
                  Access.LOCAL_WRITE,
                  Access.REMOTE_READ,
                  Access.REMOTE_WRITE,
                  Access.REMOTE_ATOMIC));
      local = domain.register(zone(3), Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
      Address address = Address.parse("shm://mock");
      if ((mode & DIALS) == 0) {
        fabric.listen(address, 1, ServiceType.RELIABLE);
        wire.ring();
      } else {
        fabric.resolve(address, Duration.ofSeconds(1), ServiceType.RELIABLE);
      }
      turn();
    }

    void deliver(byte[] packet) {
      wire.full ^= packet.length == 0;
      if (packet.length >= 24 && packet[0] >= 7 && packet[0] <= 10) {
        // A target is given relative to the exposed zone, whose address no input can know.
        ByteBuffer target = ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN);
        target
            .putLong(8, target.getLong(8) + exposed.address())
            .putInt(16, target.getInt(16) ^ exposed.remoteKey());
      }
      if (packet.length > 0) {
        wire.deliver(packet);
      }
      turn();
    }

    private void turn() {
      fabric.pollEvents(this::onEvent);
      fabric.progress();
      assertThat(completions.poll(completion -> ended.add(completion.id()), RECEIVES + SENDS))
          .isNotNegative();
    }

    private void onEvent(ConnectionEvent event) {
      switch (event.type()) {
        case ROUTE_RESOLVED -> event.endpoint().connect(prepare(event.endpoint()));
        case CONNECT_REQUEST -> event.endpoint().accept(prepare(event.endpoint()));
        case ESTABLISHED -> {
          established = event.endpoint();
          SendBatch sends = new SendBatch(SENDS, 1);
          sends.send(10).buffer(local, 0, 8).signalled();
          sends.read(11, 0, 0).buffer(local, ZONE - 8, 8).signalled();
          sends.write(12, 0, 0).buffer(local, 0, 8).signalled();
          sends.fetchAndAdd(13, 0, 0, 1).buffer(local, 0, 8).signalled();
          posted = queuePair.post(sends);
        }
        default -> {}
      }
    }

    private ConnectParameters prepare(Endpoint endpoint) {
      queuePair = endpoint.createQueuePair(domain, QueuePairSpec.of(completions, SENDS, RECEIVES));
      ReceiveBatch receives = new ReceiveBatch(RECEIVES, 1);
      for (int id = 0; id < RECEIVES; id++) {
        receives.receive(id).buffer(local, 0, ZONE);
      }
      queuePair.post(receives);
      return ConnectParameters.of(new byte[0], 2);
    }

    void close() {
      if (established != null) {
        established.disconnect();
        turn();
        assertThat(ended).hasSize(RECEIVES + posted);
      }
      assertThat(ended).doesNotHaveDuplicates();
      fabric.close();
    }
  }
}
