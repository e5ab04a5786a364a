package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** What nodes and connections count. */
interface CounterCases extends Services {
  private static List<Long> read(Counters counters, Counter... which) {
    return List.of(which).stream().map(counters::get).toList();
  }

  @Test
  default void aNodeSumsItsConnectionsPastAndPresent() {
    Counter[] totals = {
      Counter.CONNECTIONS_OPENED,
      Counter.STREAMS_OPENED,
      Counter.MESSAGES_SENT,
      Counter.BYTES_SENT,
      Counter.MESSAGES_RECEIVED,
      Counter.BYTES_RECEIVED,
      Counter.ERRORS
    };
    Node servers = rig().node();
    Server server = serve(servers, echoing().stream(COUNT, (_, n) -> Flux.range(0, n)));
    Node node = rig().node();
    Connection first = await(node.connect(server.address()));
    Connection second = await(node.connect(server.address()));

    await(first.stream(COUNT, 100).then(first.call(ECHO, "x".repeat(100_000))));
    assertFails(second.call(ASK, "12"), ErrorCode.UNKNOWN_ROUTE);
    first.close();
    second.close();

    assertThat(read(first.counters(), totals))
        .containsExactly(1L, 2L, 2L, 100_004L, 101L, 100_400L, 0L);
    assertThat(read(node.counters(), totals))
        .containsExactly(2L, 3L, 3L, 100_006L, 101L, 100_400L, 1L);
    eventually(() -> servers.connections().isEmpty());
    assertThat(read(servers.counters(), totals))
        .containsExactly(2L, 3L, 101L, 100_400L, 2L, 100_004L, 1L);
    assertThat(node.counters().get(Counter.DOORBELLS))
        .isPositive()
        .isLessThanOrEqualTo(node.counters().get(Counter.WORK_REQUESTS));
    for (Counter counter : Counter.values()) {
      if (counter.isGauge()) {
        assertThat(first.counters().get(counter)).as("%s after closing", counter).isZero();
      }
    }
  }

  @Test
  default void gaugesShowCreditsStreamsAndThePinnedMemoryOfTheFormula() {
    Node node = rig().node(Rig.settings().slotBytes(4096).depth(6));
    Connection connection =
        await(node.connect(serve(echoing().stream(COUNT, (_, _) -> Flux.never())).address()));

    connection.stream(COUNT, 1).onErrorComplete().subscribe();
    await(connection.call(ECHO, ""));

    eventually(
        () ->
            read(
                    node.counters(),
                    Counter.OPEN_CONNECTIONS,
                    Counter.OPEN_STREAMS,
                    Counter.CQ_CREDITS)
                .equals(List.of(1L, 1L, 7L)));
    eventually(() -> node.counters().get(Counter.PEER_CREDITS) >= 3);
    assertThat(node.counters().get(Counter.PINNED_BYTES))
        .isEqualTo(2 * (6 + 1) * 4096 + 128 + (rig().isIwarp() ? 1 : 0));
  }
}
