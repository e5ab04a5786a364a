package io.sluice;

import static io.sluice.Rig.await;
import static io.sluice.Rig.bytesOf;
import static io.sluice.Rig.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Set;

/** A node that owns memory, connected to one that uses it. */
record Peers(Rig rig, Node user, Node owner, Rig.Pair pair) {
  static Peers of(Rig rig) {
    return of(rig, Rig.settings());
  }

  static Peers of(Rig rig, Settings.Builder settings) {
    Node user = rig.node(settings);
    Node owner = rig.node(settings);
    return new Peers(rig, user, owner, rig.pair(user, owner));
  }

  /** The same nodes, over a new connection. */
  Peers again() {
    return new Peers(rig, user, owner, rig.pair(user, owner));
  }

  /** The user's end. */
  Connection connection() {
    return pair.client();
  }

  RemoteRegion expose(Region region, Access... rights) {
    return pair.server().expose(region, rights).remote();
  }

  /** Makes one round trip, which also comes after whatever was posted before it. */
  void assertConnected() {
    try (Region source = filled(owner, 8, 99);
        Region sink = user.allocate(8)) {
      await(connection().read(expose(source, Access.REMOTE_READ), 0, sink));
      assertThat(bytesOf(sink)).isEqualTo(bytesOf(source));
    }
  }

  static Region filled(Node node, int size, long seed) {
    Region region = node.allocate(size);
    region.segment().copyFrom(MemorySegment.ofArray(randomBytes(size, seed)));
    return region;
  }

  /** A handle that passes the checks at this end, so that the peer's device has to refuse it. */
  static RemoteRegion withEveryRight(RemoteRegion honest) {
    return new RemoteRegion(honest.address(), honest.size(), honest.key(), Set.of(Access.values()));
  }

  /** Asserts that {@code region} has the bytes of {@code part} at {@code offset}, amid zeros. */
  static void assertHoldsOnly(Region region, int offset, Region part) {
    byte[] expected = new byte[(int) region.size()];
    MemorySegment.ofArray(expected).asSlice(offset).copyFrom(part.segment());
    assertThat(Arrays.mismatch(bytesOf(region), expected)).as("the first wrong byte").isEqualTo(-1);
  }
}
