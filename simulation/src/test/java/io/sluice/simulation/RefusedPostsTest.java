package io.sluice.simulation;

import static io.sluice.fabrics.NicProfile.CXGB4;
import static io.sluice.fabrics.NicProfile.ERDMA;
import static io.sluice.fabrics.NicProfile.MANA;
import static io.sluice.fabrics.NicProfile.MLX5;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Access;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.RemoteRegion;
import io.sluice.SluiceException;
import io.sluice.verbs.CompletionStatus;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Work that meets a failed queue pair ends alike, whether the card flushes it or refuses it. */
class RefusedPostsTest {
  private static final Duration LIMIT = Duration.ofSeconds(5);

  private Simulation simulation;
  private Host client;
  private Connection near;
  private Connection far;
  private RemoteRegion remote;

  @BeforeEach
  void connect(Simulation given) {
    simulation = given;
    Host server = simulation.host("server");
    simulation.await(
        server
            .node()
            .listen("sim://far", connection -> Mono.never().doFirst(() -> far = connection)));
    client = simulation.host("client");
    near = simulation.await(client.node().connect("sim://far"));
    simulation.runUntil(() -> far != null, LIMIT);
    remote = far.expose(server.node().allocate(8), Access.REMOTE_WRITE).remote();
    simulation.run(Duration.ofMillis(1));
  }

  @SimulatedTest(
      seeds = 10,
      nics = {MLX5, CXGB4, MANA, ERDMA})
  void aMessageFindsTheConnectionLost() {
    failUnnoticed();
    assertLostWithItsCause(near.send(Flux.just(2), Codec.int32()));
  }

  @SimulatedTest(
      seeds = 10,
      nics = {MLX5, CXGB4, MANA, ERDMA})
  void aTransferFindsTheConnectionLost() {
    failUnnoticed();
    assertLostWithItsCause(near.write(remote, 0, client.node().allocate(8)));
  }

  /**
   * Fails the queue pair, and keeps the news from the poller for long enough that it posts again.
   */
  private void failUnnoticed() {
    client.delayCompletions(Duration.ofMillis(10));
    client.failNextCompletion(CompletionStatus.LOC_QP_OP_ERR);
    near.write(remote, 0, client.node().allocate(8)).onErrorComplete().subscribe();
    simulation.run(Duration.ofMillis(1));
  }

  private void assertLostWithItsCause(Mono<?> work) {
    assertThatThrownBy(() -> simulation.await(work, LIMIT))
        .isInstanceOfSatisfying(
            SluiceException.class,
            e -> assertThat(e.code()).as("%s", e).isEqualTo(ErrorCode.CONNECTION_LOST))
        .hasMessageContaining("LOC_QP_OP_ERR");
  }
}
