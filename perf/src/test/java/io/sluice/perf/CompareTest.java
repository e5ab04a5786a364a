package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** That the contenders do their checked work. How fast is for the command to say. */
class CompareTest {
  private static final String BRIEFLY = " --rounds 2 --round-length 10ms --warmup 10ms --json";

  @RegisterExtension final Commands sluice = new Commands();

  @Test
  void streamsBesideAeronAndAgrona() throws Exception {
    assertAllMeasured("compare stream", "sluice-shm", "agrona", "aeron-ipc");
  }

  @Test
  void callsOnOneThreadBesideAeronsEcho() throws Exception {
    JsonObject table =
        assertAllMeasured("compare one-thread-call", "sluice-shm", "aeron-ipc").getFirst();
    JsonObject ratio = table.getAsJsonArray("ratios").get(0).getAsJsonObject();
    assertThat(ratio.get("pairs").getAsInt()).isEqualTo(2);
    assertThat(ratio.getAsJsonArray("by_probe")).isEmpty();
  }

  @Test
  @Tag("soak")
  void pacedReportsTwoPercentilesOfTheSameRounds() throws Exception {
    assertThat(assertAllMeasured("compare paced --contenders aeron-ipc", "sluice-shm", "aeron-ipc"))
        .map(table -> table.get("metric").getAsString())
        .containsExactly("p99_ns", "p999_ns");
  }

  @Test
  @Tag("soak")
  void callsBesideRSocket() throws Exception {
    assertAllMeasured("compare call --contenders sluice-tcp,rsocket", "sluice-tcp", "rsocket");
  }

  @Test
  @Tag("soak")
  @Timeout(1200)
  void runsEveryWorkload() throws Exception {
    sluice.start("compare" + BRIEFLY).succeeds();
  }

  @Test
  void namesTheChoices() throws Exception {
    sluice.start("compare sprint").fails(2, "sprint", "round-trip");
    sluice.start("compare read --contenders grpc").fails(2, "grpc", "ucx");
    sluice.start("compare --rounds 0").fails(2, "--rounds");
  }

  private List<JsonObject> assertAllMeasured(String command, String... names) throws Exception {
    JsonObject report = sluice.start(command + BRIEFLY).succeeds().json();
    JsonObject workload = report.getAsJsonArray("workloads").get(0).getAsJsonObject();
    List<JsonObject> contenders =
        workload.getAsJsonArray("contenders").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .toList();
    assertThat(contenders)
        .map(contender -> contender.get("name").getAsString())
        .containsExactly(names);
    for (JsonObject contender : contenders) {
      assertThat(contender.get("operations_checked").getAsLong()).isPositive();
      assertThat(contender.getAsJsonArray("samples")).hasSize(2);
    }
    assertThat(workload.getAsJsonArray("ratios")).hasSize(names.length - 1);
    return report.getAsJsonArray("workloads").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }
}
