package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.Node;
import io.sluice.perf.Commands.Running;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

class StatTest {
  @RegisterExtension final Commands sluice = new Commands();

  @Test
  void itShowsAnotherProcessesNodeAndConnectionsAsTheyAreNow() throws Exception {
    String stat = "stat " + ProcessHandle.current().pid();
    try (Node node = Node.create()) {
      node.listen("shm://watched", peer -> peer.send(Flux.range(0, 9999), Codec.int32())).block();

      Connection stalled = node.connect("shm://watched").block();
      stalled
          .receive(Codec.int32())
          .onErrorComplete()
          .subscribe(
              new BaseSubscriber<>() {
                @Override
                protected void hookOnSubscribe(Subscription subscription) {
                  request(1234);
                }
              });

      JsonObject shown;
      do {
        shown = sluice.start(stat + " --json").succeeds().json();
      } while (!shown.toString().contains("\"messages_received\":1234,"));

      assertThat(shown.get("pid").getAsLong()).isEqualTo(ProcessHandle.current().pid());
      JsonObject only =
          shown.getAsJsonArray("nodes").asList().stream()
              .filter(each -> each.toString().contains("shm://watched"))
              .findAny()
              .orElseThrow()
              .getAsJsonObject();
      assertThat(only.getAsJsonObject("counters").keySet())
          .containsExactlyElementsOf(
              Arrays.stream(Counter.values()).map(c -> c.name().toLowerCase(Locale.ROOT)).toList());
      assertThat(only.getAsJsonArray("connections")).hasSize(2);
      assertThat(sluice.start(stat).succeeds().output())
          .containsPattern("bytes_sent +4.82 KiB")
          .containsPattern("shm://watched +0 +1,234 +0 +\\d+ +\\d+ +0 +[\\d.]+ m?s ");
    }
  }

  @Test
  void aProcessWithNoNodeIsLeftAlone() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      sluice.start("stat " + cat.pid()).fails(1, "shows no Sluice node");
      assertThat(cat.isAlive()).isTrue();
    } finally {
      cat.destroy();
    }
  }

  @Test
  void aStoppedProcessCanBeReadAndAKilledOneLeavesNoFile() throws Exception {
    Running server = sluice.start("serve shm://stopped --idle sleep");
    server.address();
    String stat = "stat " + server.process().pid();
    sluice.start(stat).succeeds();

    server.signal("STOP");
    assertThat(sluice.start(stat).succeeds().output()).containsPattern("open_connections +0");

    server.process().destroyForcibly().waitFor();
    sluice.start(stat).fails(1, "There is no process");
    try (var files = Files.list(sluice.file(""))) {
      assertThat(files).noneMatch(file -> file.toString().contains("counters"));
    }
    sluice.start("stat twelve").fails(2, "twelve");
  }
}
