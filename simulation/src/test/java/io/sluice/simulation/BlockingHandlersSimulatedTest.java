package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Client;
import io.sluice.Codec;
import io.sluice.Route;
import io.sluice.Service;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Flux;

class BlockingHandlersSimulatedTest {
  private static final Route.Call<Integer, Integer> TWICE =
      Route.call("twice", Codec.int32(), Codec.int32());
  private static final Route.OneWay<Integer> NOTE = Route.oneWay("note", Codec.int32());
  private static final Route.Stream<Integer, Integer> REPEAT =
      Route.stream("repeat", Codec.int32(), Codec.int32());

  @SimulatedTest(seeds = 10)
  void callsRunOnTheSimulationsThreadAndStreamsAreRefused(Simulation simulation) {
    List<Thread> threads = new ArrayList<>();
    Service service =
        Service.builder()
            .blockingLimit(1, 100)
            .blockingCall(TWICE, (_, n) -> 2 * n)
            .blockingOneWay(NOTE, (_, _) -> threads.add(Thread.currentThread()))
            .blockingStream(REPEAT, (_, n, replies) -> replies.accept(n))
            .build();
    simulation.host("server", node -> node.serve("sim://server", service));
    Client client = simulation.host("client").node().client("sim://server");

    assertThat(
            simulation.await(
                Flux.range(1, 10).flatMap(n -> client.call(TWICE, n)).reduce(Integer::sum)))
        .isEqualTo(110);
    simulation.await(client.oneWay(NOTE, 1));
    assertThat(threads).containsExactly(Thread.currentThread());
    assertThatThrownBy(() -> simulation.await(client.stream(REPEAT, 1).then()))
        .hasMessageContainingAll("\"repeat\"", "blockingStream", "simulation");
  }
}
