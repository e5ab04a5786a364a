package io.sluice.processes;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Access;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.RawConnection;
import io.sluice.RawOptions;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Settings;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Whole nodes on the binding, in a JVM of their own whose card is slow to set things up. */
@Tag("headers")
class SlowCardTest {
  enum Scenario {
    CALLS_AND_TRANSFERS,
    CALLS_AND_TRANSFERS_WITH_A_SECRET,
    RAW_MESSAGES,
    FATAL_ERROR
  }

  @ParameterizedTest
  @EnumSource
  void noPollerWaitsForASlowVerbAndEverythingIsFreed(Scenario scenario, @TempDir Path folder)
      throws Exception {
    assertThat(SlowCard.run(folder, 5, SlowCardTest.class, scenario.name()))
        .endsWith("slow verbs on pollers: 0, objects left: 0\n");
  }

  public static void main(String[] arguments) throws Throwable {
    Scenario scenario = Scenario.valueOf(arguments[0]);
    Settings.Builder settings = Settings.builder().pollers(2).connectTimeout(Duration.ofMinutes(1));
    if (scenario == Scenario.CALLS_AND_TRANSFERS_WITH_A_SECRET) {
      settings.secret(new byte[32]);
    }
    try (Node node = Node.create(settings.build())) {
      switch (scenario) {
        case RAW_MESSAGES -> sendRaw(node);
        case FATAL_ERROR -> failAndConnectAgain(node);
        default -> callAndTransfer(node);
      }
    }
    System.out.printf(
        "slow verbs on pollers: %d, objects left: %d%n",
        SlowCard.count("calls_on_pollers"), SlowCard.count("objects"));
  }

  private static Connection connectAndCall(Node node) {
    Connection connection = await(node.connect(SlowCard.ADDRESS));
    assertThat(await(connection.call(Workload.ECHO, new byte[3]))).hasSize(3);
    return connection;
  }

  private static void callAndTransfer(Node node) {
    CompletableFuture<Connection> accepted = new CompletableFuture<>();
    await(node.serve(SlowCard.ADDRESS, Workload.service(node)));
    await(
        Flux.range(0, 20)
            .flatMap(_ -> node.connect(SlowCard.ADDRESS))
            .flatMap(one -> one.call(Workload.ECHO, new byte[1]))
            .then());
    await(
        node.listen(
            SlowCard.ADDRESS.replace(":7", ":8"),
            peer -> Mono.just(accepted.complete(peer)).then(Mono.never())));
    Connection connection = await(node.connect(SlowCard.ADDRESS.replace(":7", ":8")));
    Region target = node.allocate(1);
    RemoteRegion remote = accepted.join().expose(target, Access.REMOTE_WRITE).remote();
    Region known = node.allocate(1);
    known.segment().fill((byte) 1);
    await(connection.write(remote, 0, known));

    // The write from a region that is registered already must not overtake those that wait.
    await(
        Mono.when(
            IntStream.range(0, 4)
                .mapToObj(n -> connection.write(remote, 0, n < 3 ? node.allocate(1) : known))
                .toList()));

    assertThat(target.segment().get(ValueLayout.JAVA_BYTE, 0)).isOne();
    assertThat(SlowCard.count("relaxed_regions")).isPositive();
    await(known.shutdown(Duration.ZERO));
  }

  private static void sendRaw(Node node) {
    RawOptions options = RawOptions.receives(4, 8);
    CompletableFuture<Long> received = new CompletableFuture<>();
    await(
        node.listenRaw(
            SlowCard.ADDRESS,
            options,
            peer -> peer.receive().count().doOnNext(received::complete)));
    RawConnection connection = await(node.connectRaw(SlowCard.ADDRESS, options));

    await(connection.send(node.allocate(8)).repeat(2).then(connection.shutdown(Duration.ZERO)));

    assertThat(await(Mono.fromFuture(received))).isEqualTo(3);
  }

  private static void failAndConnectAgain(Node node) throws Throwable {
    await(node.serve(SlowCard.ADDRESS, Workload.service(node)));
    Connection connection = connectAndCall(node);

    SlowCard.fail();

    assertFails(connection.onClose(), ErrorCode.DEVICE_FAILED).hasMessageContaining("slow0");
    assertThat(connection.counters().get(Counter.DEVICE_ERRORS)).isOne();
    eventually(() -> SlowCard.count("objects") == 0);
    connectAndCall(node);
  }
}
