package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.sluice.Counter;
import io.sluice.Node;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.latency.Load;
import io.sluice.latency.Run;
import io.sluice.perf.Commands.Running;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.bench.BenchService;
import io.sluice.perf.bench.Payloads;
import io.sluice.perf.cli.Nodes;
import io.sluice.perf.measure.PingOperation;
import io.sluice.perf.measure.Pinger;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class MeasuringTest {
  private static final String BRIEFLY = " --duration 300ms --warmup 100ms --json";

  @RegisterExtension final Commands sluice = new Commands();

  private Running serve() throws IOException {
    return sluice.start("serve shm://bench --idle sleep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sim://bench", "shm://bench", "tcp://127.0.0.1:0"})
  void everyOperationWorksOnEverySoftwareDevice(String listenOn) {
    pingWithEveryOperation(listenOn, 1, 64, 1 << 20);
  }

  @Test
  @Tag("device")
  @Tag("soak")
  void everyOperationWorksOnARealDevice() {
    pingWithEveryOperation("rdma://" + System.getenv("RDMA_ADDR") + ":0", 64, 100_000);
  }

  /** In this JVM, because starting one takes long in the emulated machine. */
  private static void pingWithEveryOperation(String listenOn, int... sizes) {
    Load load = Load.oneAtATime().withWarmup(Duration.ZERO).withDuration(Duration.ofMillis(50));
    Nodes nodes = new Nodes(Settings.Idle.SLEEP);
    try (Node serving = nodes.create(Settings.builder());
        Node pinging = nodes.create(Settings.builder())) {
      Server server = serving.serve(listenOn, BenchService.on(serving, false).build()).block();
      Pinger pinger =
          new Pinger(pinging, Address.parse(server.address().toString()), 2, false, false);
      for (PingOperation operation : PingOperation.values()) {
        for (int size : sizes) {
          Run run = pinger.run(operation, size, load, () -> {});
          assertThat(run.problems()).as("%s of %d", operation, size).isEmpty();
          assertThat(run.received()).isPositive().isEqualTo(run.sent());
        }
      }
    }
  }

  @Test
  void pingPrintsItsResultAsJson() throws Exception {
    expectAnswers(
        sluice.start(
            "ping "
                + serve().address()
                + " --op read --size 4k --connections 3 --no-causes"
                + BRIEFLY));
  }

  @Test
  void withNoWarmupGivenPingAndStreamWaitForTheCompilers() throws Exception {
    String options = " " + serve().address() + " --duration 100ms --idle sleep";
    Running ping = sluice.start("ping" + options + " --rate 1k --no-causes --json --save run");
    Running stream = sluice.start("stream" + options);

    ping.process().waitFor();
    assertThat(ping.json().get("received").getAsLong()).isEqualTo(100);
    assertThat(ping.errors()).doesNotContain("does not report");
    if (!ping.json().get("warmup_limit_hit").getAsBoolean()) {
      assertThat(Run.open(sluice.file("run")).load().warmup())
          .isEqualTo(Duration.ofNanos(ping.json().get("warmup_ns").getAsLong()));
    }
    assertThat(stream.succeeds().output()).containsPattern("warmed up for .* the compilers rested");
  }

  @Test
  @Tag("soak")
  void aServerThatDoesNotReportItsCompilersIsStillMeasured() throws Exception {
    Service older =
        Service.builder()
            .call(Bench.CLOCK, (_, _) -> Mono.just(System.nanoTime()))
            .channel(Bench.echo(new Payloads()), (_, messages) -> messages)
            .build();
    try (Node node = Node.create()) {
      node.serve("shm://bench", older).block();
      Running ping =
          sluice.start("ping shm://bench --duration 100ms --idle sleep --no-causes --json");

      expectAnswers(ping);
      assertThat(ping.errors()).containsOnlyOnce("does not report its compilers");
    }
  }

  @Test
  void aTerminalGetsALiveLine() throws Exception {
    Running ping =
        sluice.startOnTerminal(
            "ping "
                + serve().address()
                + " --rate 100 --duration 1h --warmup 0 --idle sleep --no-causes");
    ping.await(() -> ping.output().matches("(?s).*\r\033\\[K[^\n]*measuring: \\d+ replies, p99.*"));
  }

  private static void expectAnswers(Running ping) throws InterruptedException {
    JsonObject result = ping.succeeds().json();
    assertThat(result.get("valid").getAsBoolean()).isTrue();
    assertThat(result.get("received").getAsLong())
        .isPositive()
        .isEqualTo(result.get("sent").getAsLong());
    assertThat(
            List.of("p50_ns", "p99_ns", "p999_ns", "max_ns").stream()
                .map(key -> result.get(key).getAsLong())
                .toList())
        .isSorted()
        .allMatch(nanos -> nanos > 0);
  }

  @Test
  void aStreamIsCountedAndMakesAlmostNoGarbage() throws Exception {
    JsonObject result =
        sluice
            .start("stream " + serve().address() + " --duration 1s --warmup 200ms --json")
            .succeeds()
            .json();

    assertThat(result.get("messages").getAsLong()).isPositive();
    assertThat(result.get("warmup_ns").getAsLong()).isEqualTo(200_000_000);
    assertThat(result.get("bytes_per_s").getAsDouble())
        .isEqualTo(64 * result.get("msg_per_s").getAsDouble());
    assertThat(result.get("receiver_allocated_bytes").getAsLong()).isPositive();
    // Any object made for each message would be 16 bytes or more.
    assertThat(result.get("allocated_bytes_per_msg").getAsDouble()).isLessThan(8);
  }

  @Test
  void aServerStoppedForASecondShowsInP99AndIsBlamed() throws Exception {
    Running serve = sluice.start("serve shm://bench");
    // On a busy machine a spinning client is off its core too, and would share the blame.
    String options = " --rate 1k --duration 5s --warmup 0 --idle sleep --json --save run";
    Running ping = sluice.start("ping " + serve.address() + options);
    ping.await(() -> ping.errors().contains("pinging"));

    Thread.sleep(500);
    serve.signal("STOP");
    Thread.sleep(1000);
    serve.signal("CONT");
    ping.process().waitFor();

    JsonObject result = ping.json();
    assertThat(result.get("received").getAsLong()).isEqualTo(5000);
    assertThat(result.get("rate_asked").getAsDouble()).isEqualTo(1000);
    assertThat(result.get("p99_ns").getAsLong()).isGreaterThan(900_000_000);
    assertThat(causes(result)).containsExactly("OFF_CORE at the server");
    sluice.start("report run -o page.html").succeeds();
    assertThat(sluice.file("page.html")).content().contains("server: thread off its core");
  }

  @Test
  void aGcPauseAtTheServerIsNamed() throws Exception {
    try (Node node = Node.create()) {
      node.serve("shm://bench", BenchService.on(node, false).build()).block();
      // So much to trace that the pause is longer than any chance stall.
      Object[] chain = null;
      for (int i = 0; i < 10_000_000; i++) {
        chain = new Object[] {chain};
      }
      Running ping =
          sluice.start("ping shm://bench --rate 1k --duration 2s --warmup 0 --idle sleep --json");
      ping.await(() -> ping.errors().contains("pinging"));

      for (long end = System.nanoTime() + 1_500_000_000; System.nanoTime() < end; ) {
        System.gc();
      }
      assertThat(chain).hasSize(1);
      ping.process().waitFor();

      assertThat(causes(ping.json())).contains("GC_PAUSE at the server");
    }
  }

  private static List<String> causes(JsonObject result) {
    return result.getAsJsonArray("causes").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(
            share ->
                share.get("cause").getAsString()
                    + (share.get("at_server").getAsBoolean() ? " at the server" : ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"server,1", "ping,143"})
  void aRunThatIsCutShortIsSaved(String killed, int status) throws Exception {
    Running ping;
    try (Node node = Node.create()) {
      node.serve("shm://bench", BenchService.on(node, false).build()).block();
      ping = sluice.start("ping shm://bench --rate 1k --duration 1h --warmup 0 --no-causes --json");
      ping.await(() -> node.counters().get(Counter.MESSAGES_SENT) > 200);
      if (killed.equals("ping")) {
        ping.signal("TERM");
        ping.process().waitFor();
      }
    }

    assertThat(ping.process().waitFor()).isEqualTo(status);
    Run saved = Run.open(Path.of(ping.errors().replaceAll("(?s).*saved in (\\S+).*", "$1")));
    assertThat(saved.isValid()).isFalse();
    assertThat(saved.received()).isPositive().isEqualTo(ping.json().get("received").getAsLong());
  }

  @Test
  void aSignalLosesNoCauses() throws Exception {
    Running ping =
        sluice.start(
            "ping "
                + serve().address()
                + " --rate 1k --duration 1h --idle sleep --warmup 0 --json");
    ping.await(() -> ping.errors().contains("pinging"));

    ping.signal("TERM");

    assertThat(ping.process().waitFor()).isEqualTo(143);
    assertThat(ping.json().getAsJsonArray("notes")).isEmpty();
  }

  @Test
  void aKilledServerFailsPingAndStream() throws Exception {
    Running serve = serve();
    Running stream = sluice.start("stream " + serve.address() + " --duration 1h --idle sleep");
    Running ping =
        sluice.start(
            "ping shm://bench --rate 100 --duration 1h --warmup 0 --idle sleep --save run");
    stream.await(() -> stream.errors().contains("streaming"));
    ping.await(() -> ping.errors().contains("pinging"));

    serve.signal("KILL");

    stream.fails(1, "shm://bench");
    assertThat(ping.fails(1, "invalid", "shm://bench").output()).contains("INVALID");
    assertThat(Run.open(sluice.file("run")).isValid()).isFalse();
  }

  @Test
  void aRateOutOfReachIsInvalid() throws Exception {
    Running ping =
        sluice
            .start(
                "ping " + serve().address() + " --rate 500M --timeout 200ms --no-causes" + BRIEFLY)
            .fails(1, "invalid");
    assertThat(ping.json().get("problems").toString())
        .containsAnyOf("missed its rate", "No request was measured");
  }

  @Test
  void aSweepSavesEachRunAndNeverOverAnother() throws Exception {
    String sweep =
        "sweep "
            + serve().address()
            + " --p99 1m --sizes 64,4k --rates 1k,2k --duration 1s --warmup 0 --no-causes --json --save runs";
    Running running = sluice.start(sweep);
    running.process().waitFor();

    assertThat(running.json().getAsJsonArray("runs")).hasSize(4);
    assertThat(Run.open(sluice.file("runs/4096B-2000")).received()).isEqualTo(2000);
    sluice.start(sweep).fails(1, "not empty");
  }

  @Test
  void reportRefusesAForeignFileAndWritesNoPage() throws Exception {
    Files.writeString(sluice.file("notes.hlog"), "milk, eggs\n");
    sluice.start("report notes.hlog").fails(1, "notes.hlog is not an HdrHistogram interval log");
    assertThat(sluice.file("report.html")).doesNotExist();
  }
}
