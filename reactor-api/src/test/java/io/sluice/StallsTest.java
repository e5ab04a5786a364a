package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.LinkLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The three stalls on a virtual clock, as the counters and the flight recorder show them. */
class StallsTest {
  private final SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);

  private Rig.Pair connect() {
    return network.pair(Settings.builder().slotBytes(256).depth(4), Service.builder().build());
  }

  private static List<Long> millisStalled(Connection connection) {
    return Stream.of(
            Counter.NO_DEMAND_NANOS, Counter.NO_PEER_CREDIT_NANOS, Counter.NO_CQ_CREDIT_NANOS)
        .map(counter -> connection.counters().get(counter) / 1_000_000)
        .toList();
  }

  /** Stalls the client's send for 20 ms, 30 ms and 40 ms, each for its own reason. */
  private void stallInEachWay(Rig.Pair pair) {
    Flux<Integer> burst = Flux.range(0, 10_000);
    CompletableFuture<Void> first = pair.client().send(burst, Codec.int32()).toFuture();
    network.advance(Duration.ofMillis(20));
    assertThat(millisStalled(pair.client())).containsExactly(20L, 0L, 0L);
    pair.server().receive(Codec.int32()).onErrorComplete().subscribe();
    network.advance(Duration.ofMillis(1));
    assertThat(first).isCompleted();

    network.wires().host("server").withholdCompletions();
    pair.client().send(burst, Codec.int32()).subscribe();
    network.advance(Duration.ofMillis(30));
    assertThat(millisStalled(pair.client())).containsExactly(20L, 30L, 0L);
    assertThat(pair.client().counters().get(Counter.PEER_CREDITS)).isZero();
    network.wires().host("server").releaseCompletions();
    network.advance(Duration.ofMillis(1));

    network.wires().host("client").withholdSendCompletions();
    pair.client().send(burst, Codec.int32()).subscribe();
    network.advance(Duration.ofMillis(40));
    assertThat(pair.client().counters().get(Counter.CQ_CREDITS)).isZero();
    network.wires().host("client").releaseCompletions();
    network.advance(Duration.ofMillis(100));
  }

  @Test
  void eachStallIsTimedApartAndOnlyWhileItLasts() {
    Rig.Pair pair = connect();

    stallInEachWay(pair);

    assertThat(millisStalled(pair.client())).containsExactly(20L, 30L, 40L);
    assertThat(millisStalled(pair.server())).containsExactly(0L, 0L, 0L);
    assertThat(pair.server().counters().get(Counter.MESSAGES_RECEIVED)).isEqualTo(30_000);
  }

  @Test
  void theFlightRecorderSeesConnectsStallsAndCloses(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("run.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      Rig.Pair pair = connect();
      stallInEachWay(pair);
      network.await(pair.client().shutdown(Duration.ZERO));
      network.node("stranger", Settings.builder()).connect("sim://nobody").subscribe(null, _ -> {});
      network.settle();
      recording.dump(file);
    }

    assertThat(
            RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().startsWith("io.sluice."))
                .filter(
                    event ->
                        event.getThread().getJavaThreadId() == Thread.currentThread().threadId())
                .map(StallsTest::describe))
        .containsExactlyInAnyOrder(
            "Connect sim://server",
            "Connect sim://server",
            "Stall sim://server NO_DEMAND 20",
            "Stall sim://server NO_PEER_CREDIT 30",
            "Stall sim://server NO_CQ_CREDIT 40",
            "Close sim://server true null 120000",
            "Close sim://server true null 0",
            "Close sim://nobody false UNAVAILABLE 0");
  }

  @Test
  void aStallThatNeverEndsIsRecordedWhileItLasts() {
    CompletableFuture<String> kind = new CompletableFuture<>();
    try (RecordingStream events = new RecordingStream();
        Rig rig = new Rig("sim")) {
      events.onEvent("io.sluice.Stall", event -> kind.complete(event.getString("kind")));
      events.startAsync();
      rig.pair().client().send(Flux.just(1), Codec.int32()).onErrorComplete().subscribe();

      assertThat(kind).succeedsWithin(Rig.PATIENCE).isEqualTo("NO_DEMAND");
    }
  }

  private static String describe(RecordedEvent event) {
    String type = event.getEventType().getName().substring("io.sluice.".length());
    return type
        + " "
        + event.getString("peer")
        + switch (type) {
          case "Stall" ->
              " " + event.getString("kind") + " " + event.getDuration("length").toMillis();
          case "Close" ->
              " %s %s %s"
                  .formatted(
                      event.getBoolean("opened"),
                      event.getString("code"),
                      event.getLong("bytesSent"));
          default -> "";
        };
  }
}
