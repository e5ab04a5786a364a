package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.ibverbs.LoadingTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Access;
import io.sluice.verbs.AddressHandleAttributes;
import io.sluice.verbs.Gid;
import io.sluice.verbs.PathRecord;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.ibverbs.CmAbi.PathRec;
import io.sluice.verbs.ibverbs.VerbsAbi.AhAttr;
import io.sluice.verbs.ibverbs.VerbsAbi.QpAttr;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MarshalTest {
  @Property(seed = "1", tries = 200)
  void aRouteSurvivesTheRoundTrip(@ForAll long seed) {
    assertRoundTrip(route(new Random(seed)), AhAttr.SIZE, Marshal::write, Marshal::readRoute);
  }

  @Property(seed = "2", tries = 200)
  void attributesSurviveTheRoundTrip(@ForAll long seed, @ForAll Set<Access> access) {
    Random random = new Random(seed);
    var attributes =
        new QueuePairAttributes(
            octet(random),
            random.nextInt(1 << 16),
            random.nextInt(),
            access,
            route(random),
            256 << random.nextInt(5),
            random.nextInt(),
            random.nextInt(),
            random.nextInt(),
            octet(random),
            octet(random),
            octet(random),
            octet(random),
            octet(random),
            octet(random));

    assertRoundTrip(attributes, QpAttr.SIZE, Marshal::write, Marshal::readAttributes);
  }

  @Property(seed = "3", tries = 200)
  void aPathSurvivesTheRoundTrip(@ForAll long seed) {
    assertRoundTrip(
        path(new Random(seed)), PathRec.SIZE, MarshalTest::writePath, Marshal::readPath);
  }

  @Property(seed = "4", tries = 200)
  void aSocketSurvivesTheRoundTrip(@ForAll long seed, @ForAll boolean ipv6) throws Exception {
    Random random = new Random(seed);
    byte[] host = new byte[ipv6 ? 16 : 4];
    random.nextBytes(host);
    var socket = new InetSocketAddress(InetAddress.getByAddress(host), random.nextInt(1 << 16));

    try (Arena arena = Arena.ofConfined()) {
      assertThat(Marshal.readSocket(Marshal.socket(arena, socket))).isEqualTo(socket);
    }
  }

  /** A round trip cannot see a byte order that is wrong both ways. */
  @Test
  void aPathIsInNetworkOrder() {
    Gid gid = new Gid(0x0001_0203_0405_0607L, 0x0809_0a0b_0c0d_0e0fL);
    var path =
        new PathRecord(
            gid,
            gid,
            0x1011,
            0x1213,
            false,
            0x14151617,
            0,
            0,
            false,
            0,
            0x1819,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0);

    try (Arena arena = Arena.ofConfined()) {
      long at = Struct.allocate(arena, PathRec.SIZE);
      writePath(at, path);

      assertThat(HexFormat.of().formatHex(Struct.bytes(at, PathRec.SIZE)))
          .startsWith("000102030405060708090a0b0c0d0e0f")
          .containsSubsequence("10111213", "14151617", "1819");
    }
  }

  @Test
  void aValueTooWideForItsFieldIsRefusedNotCut() {
    try (Arena arena = Arena.ofConfined()) {
      long at = Struct.allocate(arena, AhAttr.SIZE);

      assertRefused(
          INVALID,
          "dlid",
          () -> Marshal.write(at, new AddressHandleAttributes(1, 1 << 16, 0, 0, 0, null)));
      assertRefused(
          INVALID,
          "port_num",
          () -> Marshal.write(at, new AddressHandleAttributes(-1, 1, 0, 0, 0, null)));
      assertRefused(INVALID, "MTU", () -> Codes.mtuCode(1500));
    }
  }

  private static <T> void assertRoundTrip(
      T value, int size, BiConsumer<Long, T> write, Function<Long, T> read) {
    try (Arena arena = Arena.ofConfined()) {
      long at = Struct.allocate(arena, size);
      write.accept(at, value);
      assertThat(read.apply(at)).isEqualTo(value);
    }
  }

  /** The binding only reads paths, so the test plays the part of librdmacm. */
  private static void writePath(long at, PathRecord path) {
    Marshal.write(PathRec.DGID.of(at), path.destinationGid());
    Marshal.write(PathRec.SGID.of(at), path.sourceGid());
    PathRec.DLID.setBigEndian(at, path.destinationLid());
    PathRec.SLID.setBigEndian(at, path.sourceLid());
    PathRec.RAW_TRAFFIC.set(at, path.rawTraffic() ? 1 : 0);
    PathRec.FLOW_LABEL.set(at, Integer.reverseBytes(path.flowLabel()));
    PathRec.HOP_LIMIT.set(at, path.hopLimit());
    PathRec.TRAFFIC_CLASS.set(at, path.trafficClass());
    PathRec.REVERSIBLE.set(at, path.reversible() ? 1 : 0);
    PathRec.NUMB_PATH.set(at, path.numberOfPaths());
    PathRec.PKEY.setBigEndian(at, path.partitionKey());
    PathRec.SL.set(at, path.serviceLevel());
    PathRec.MTU_SELECTOR.set(at, path.mtuSelector());
    PathRec.MTU.set(at, path.mtu());
    PathRec.RATE_SELECTOR.set(at, path.rateSelector());
    PathRec.RATE.set(at, path.rate());
    PathRec.PACKET_LIFE_TIME_SELECTOR.set(at, path.packetLifeTimeSelector());
    PathRec.PACKET_LIFE_TIME.set(at, path.packetLifeTime());
    PathRec.PREFERENCE.set(at, path.preference());
  }

  private static AddressHandleAttributes route(Random random) {
    var global =
        new AddressHandleAttributes.GlobalRoute(
            gid(random), octet(random), random.nextInt(), octet(random), octet(random));
    return new AddressHandleAttributes(
        octet(random),
        random.nextInt(1 << 16),
        octet(random),
        octet(random),
        octet(random),
        random.nextBoolean() ? global : null);
  }

  private static PathRecord path(Random random) {
    return new PathRecord(
        gid(random),
        gid(random),
        random.nextInt(1 << 16),
        random.nextInt(1 << 16),
        random.nextBoolean(),
        random.nextInt(),
        octet(random),
        octet(random),
        random.nextBoolean(),
        octet(random),
        random.nextInt(1 << 16),
        octet(random),
        octet(random),
        octet(random),
        octet(random),
        octet(random),
        octet(random),
        octet(random),
        octet(random));
  }

  private static Gid gid(Random random) {
    return new Gid(random.nextLong(), random.nextLong());
  }

  private static int octet(Random random) {
    return random.nextInt(256);
  }
}
