package io.sluice.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class QuotesTest {
  private final String address = "shm://quotes-" + UUID.randomUUID();
  private final List<Process> started = new ArrayList<>();

  private Process start(Class<?> main) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                main.getName())
            .redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("SLUICE_RSOCKET_ADDRESS", address);
    started.add(builder.start());
    return started.getLast();
  }

  @AfterEach
  void stopAll() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theClientGetsQuotesFromAnotherProcess() throws Exception {
    Process service = start(QuoteService.class);
    BufferedReader log = service.inputReader();
    assertThat(log.lines().anyMatch(line -> line.endsWith("listen on " + address))).isTrue();

    Process client = start(QuoteClient.class);
    assertThat(client.inputReader().readAllLines())
        .contains(
            "One: Quote[symbol=ACME, cents=100]",
            "The last of 1000: Quote[symbol=ACME, cents=1099]")
        .noneMatch(line -> line.contains("ERROR"));
    assertThat(client.waitFor()).isZero();

    assertThat(service.isAlive()).isTrue();
    service.toHandle().destroy();
    assertThat(service.waitFor(60, TimeUnit.SECONDS)).isTrue();
  }
}
