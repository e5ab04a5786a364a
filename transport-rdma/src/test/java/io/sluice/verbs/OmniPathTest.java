package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vectors worked from the rules in Linux's uverbs_marshall.c, opa_addr.h and ib_sa.h. */
class OmniPathTest {
  private static final long SUBNET = 0xfe80_0000_0000_0007L;
  private static final Gid HERE = new Gid(SUBNET, 0x0011_7501_0101_0101L);
  private static final Gid THERE = new Gid(SUBNET + 1, 0x0011_7501_0202_0202L);

  @ParameterizedTest
  @CsvSource({
    "0xc000, 0xc000, 0x00066a000000c000",
    "0x10000, 0, 0x00066a0000010000",
    "0xabcdef, 0xcdef, 0x00066a0000abcdef",
    "0xf0000001, 1, 0x00066a00f0000001"
  })
  void aLargeLidMovesIntoAOneHopGlobalRoute(long lid, int shortLid, long interfaceId) {
    Gid carrier = new Gid(SUBNET, interfaceId);

    assertThat(OmniPath.toInfiniBand(route((int) lid), SUBNET))
        .isEqualTo(
            new AddressHandleAttributes(
                1,
                shortLid,
                2,
                3,
                4,
                new AddressHandleAttributes.GlobalRoute(carrier, 0, 0, 1, 0)));
    assertThat(OmniPath.lidIn(carrier)).hasValue((int) lid);
  }

  @Test
  void unicastLidsStayAsTheyAre() {
    assertThat(OmniPath.toInfiniBand(route(0xbfff), SUBNET)).isEqualTo(route(0xbfff));
    assertThat(OmniPath.toInfiniBand(path(THERE, HERE, 0xbfff, 1)))
        .isEqualTo(path(THERE, HERE, 0xbfff, 1));
    assertThat(OmniPath.lidIn(HERE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0xc000, 5, 0x00066a000000c000, 0x00066a0000000005",
    "5, 0x123456, 0x00066a0000000005, 0x00066a0000123456"
  })
  void oneLargeLidMovesBothOfAPathsIntoItsGids(int to, int from, long toId, long fromId) {
    assertThat(OmniPath.toInfiniBand(path(THERE, HERE, to, from)))
        .isEqualTo(path(new Gid(SUBNET + 1, toId), new Gid(SUBNET, fromId), 0, 0));
  }

  private static AddressHandleAttributes route(int lid) {
    return new AddressHandleAttributes(
        1, lid, 2, 3, 4, new AddressHandleAttributes.GlobalRoute(THERE, 5, 6, 7, 8));
  }

  private static PathRecord path(Gid to, Gid from, int toLid, int fromLid) {
    return new PathRecord(
        to, from, toLid, fromLid, false, 1, 2, 3, true, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
  }
}
