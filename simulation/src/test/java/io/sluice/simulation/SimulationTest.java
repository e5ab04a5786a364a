package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Access;
import io.sluice.Client;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.SluiceException;
import io.sluice.verbs.CompletionStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class SimulationTest {
  private static final Route.Call<byte[], byte[]> ECHO =
      Route.call("echo", Codec.bytes(), Codec.bytes());
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final Simulation simulation = new Simulation(1);
  private final Host server = simulation.host("server", SimulationTest::echo);
  private final Host caller = simulation.host("caller");
  private final Client client = caller.node().client("sim://echo");

  private static Mono<?> echo(Node node) {
    return node.serve(
        "sim://echo", Service.builder().call(ECHO, (_, bytes) -> Mono.just(bytes)).build());
  }

  @AfterEach
  void close() {
    simulation.close();
  }

  private Duration timeOfCall(int bytes) {
    Duration start = simulation.now();
    assertThat(simulation.await(client.call(ECHO, new byte[bytes]))).hasSize(bytes);
    return simulation.now().minus(start);
  }

  private void assertFails(Mono<?> result, ErrorCode code) {
    assertThatThrownBy(() -> simulation.await(result))
        .isInstanceOfSatisfying(SluiceException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void aLinkHasItsOwnLatency() {
    timeOfCall(1);
    simulation.latency(server, caller, Duration.ofMillis(5), Duration.ofMillis(5));
    assertThat(timeOfCall(1)).isBetween(Duration.ofMillis(10), Duration.ofMillis(11));
  }

  @Test
  void aLinkHasItsOwnBandwidth() {
    timeOfCall(1);
    simulation.bandwidth(server, caller, 1_000_000);
    assertThat(timeOfCall(100_000)).isBetween(Duration.ofMillis(200), Duration.ofMillis(220));
  }

  @Test
  void aShortPartitionOnlyDelays() {
    timeOfCall(1);
    simulation.partition(server, caller);
    simulation.after(SECOND, simulation::heal);
    assertThat(timeOfCall(1)).isBetween(SECOND, SECOND.plusMillis(1));
  }

  @Test
  void aLongPartitionLosesTheConnection() {
    timeOfCall(1);
    simulation.partition(server, caller);
    assertFails(client.call(ECHO, new byte[1]), ErrorCode.CONNECTION_LOST);
    simulation.heal(server, caller);
    timeOfCall(1);
  }

  @Test
  void aPausedHostAnswersOnceItResumes() {
    timeOfCall(1);
    server.pause();
    simulation.after(SECOND, server::resume);
    assertThat(timeOfCall(1)).isBetween(SECOND, SECOND.plusMillis(1));
  }

  @Test
  void theNicOfAPausedHostStillServesReads() {
    CompletableFuture<Connection> accepted = new CompletableFuture<>();
    simulation.await(
        server
            .node()
            .listen("sim://memory", end -> Mono.just(accepted.complete(end)).then(end.onClose())));
    Connection connection = simulation.await(caller.node().connect("sim://memory"));
    simulation.runUntil(accepted::isDone, SECOND);
    var table = server.node().allocate(8);
    table.segment().fill((byte) 7);
    var remote = accepted.resultNow().expose(table, Access.REMOTE_READ).remote();
    var copy = caller.node().allocate(8);

    server.pause();
    simulation.await(connection.read(remote, 0, copy), SECOND);

    assertThat(copy.segment().mismatch(table.segment())).isEqualTo(-1);
  }

  @Test
  void aCrashIsSilentAndARestartRunsTheProgramAgain() {
    timeOfCall(1);
    server.crash();
    assertThat(server.isUp()).isFalse();
    assertFails(client.call(ECHO, new byte[1]), ErrorCode.CONNECTION_LOST);
    assertThat(simulation.now()).isGreaterThan(SECOND);
    server.restart();
    timeOfCall(1);
  }

  @Test
  void completionsCanBeDelayedOrFailed() {
    timeOfCall(1);
    caller.delayCompletions(SECOND);
    assertThat(timeOfCall(1)).isBetween(SECOND, SECOND.plusMillis(1));
    caller.delayCompletions(Duration.ZERO);
    simulation.run(SECOND);
    caller.failNextCompletion(CompletionStatus.LOC_PROT_ERR);
    assertThatThrownBy(() -> timeOfCall(1)).hasMessageContaining("LOC_PROT_ERR");
  }

  @Test
  void aProgramsTimersPauseAndCrashWithItsHost() {
    AtomicInteger ticks = new AtomicInteger();
    Host clock =
        simulation.host("clock", _ -> Flux.interval(SECOND).doOnNext(_ -> ticks.incrementAndGet()));
    simulation.run(SECOND.multipliedBy(3));
    clock.pause();
    simulation.run(SECOND.multipliedBy(3));
    assertThat(ticks).hasValue(3);
    clock.resume();
    simulation.run(Duration.ZERO);
    assertThat(ticks).hasValue(4);
    clock.crash();
    simulation.run(SECOND.multipliedBy(3));
    assertThat(ticks).hasValue(4);
  }

  @Test
  void reactorsSchedulersAreVirtualOnThisThreadAloneAndUntilTheClose() throws Exception {
    simulation.await(Mono.delay(Duration.ofMinutes(30)));
    assertThat(simulation.now()).isEqualTo(Duration.ofMinutes(30));

    Mono<Long> real = Mono.delay(Duration.ofMillis(1));
    assertThat(CompletableFuture.supplyAsync(() -> real.block()).get()).isZero();
    simulation.close();
    assertThat(Mono.delay(Duration.ofMillis(1)).block()).isZero();
  }

  @Test
  void theTraceHasPacketsFaultsAndNotes() {
    List<String> lines = new ArrayList<>();
    simulation.trace(lines::add);
    simulation.note("begin");
    timeOfCall(1);
    server.crash();
    assertThat(lines).startsWith("0 begin");
    assertThat(lines.get(1)).contains("caller > server CONNECT");
    assertThat(lines.getLast()).endsWith("crash server");
  }

  @Test
  void aFailedProgramFailsTheRun() {
    simulation.host("twin", SimulationTest::echo);
    assertThatThrownBy(() -> simulation.run(SECOND))
        .hasMessage("The program of twin failed.")
        .cause()
        .hasMessageContaining("in use");
  }

  @Test
  void closingEndsEvenAnEndlessRetry() {
    server.pause();
    CompletableFuture<byte[]> call = client.call(ECHO, new byte[1]).retry().toFuture();
    simulation.run(SECOND);
    assertThat(caller.nativeBytes()).isPositive();
    simulation.close();
    assertThat(caller.nativeBytes()).isZero();
    assertThat(call).isNotDone();
  }

  @Test
  void misuseIsExplained() {
    assertThatThrownBy(() -> Mono.delay(SECOND).block()).hasMessageContaining("blocking");
    assertThatThrownBy(() -> simulation.await(Mono.never(), SECOND))
        .hasMessageContaining("did not end within PT1S");
    assertThatThrownBy(() -> simulation.host("server")).hasMessageContaining("already a host");
    assertThatThrownBy(() -> new Simulation(2)).hasMessageContaining("already has an open");
    assertThatThrownBy(() -> simulation.run(SECOND.negated())).hasMessageContaining("negative");
    assertThatThrownBy(() -> CompletableFuture.runAsync(server::crash).join())
        .hasMessageContaining("belongs to the thread");
    assertFails(caller.node().connect("shm://echo"), ErrorCode.BAD_ADDRESS);
    simulation.after(SECOND, () -> simulation.run(SECOND));
    assertThatThrownBy(() -> simulation.run(SECOND)).hasMessageContaining("already running");
    simulation.close();
    assertThatThrownBy(() -> simulation.run(SECOND)).hasMessageContaining("closed");
  }
}
