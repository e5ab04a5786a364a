package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One of rdma-core's programs, running beside the test. */
final class CProgram implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Path output = Files.createTempFile("sluice-peer", ".txt");
  private final Process process;

  CProgram(String... words) throws IOException {
    process =
        new ProcessBuilder(Stream.concat(Stream.of("stdbuf", "-oL"), Stream.of(words)).toList())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  void awaitListening() throws Exception {
    until(
        () -> {
          try (CProgram ids = new CProgram("rdma", "resource", "show", "cm_id")) {
            return ids.succeed()
                .lines()
                .anyMatch(id -> id.contains("LISTEN") && id.contains("pid " + process.pid() + " "));
          }
        });
  }

  void awaitOutput(String text) throws Exception {
    until(() -> Files.readString(output).contains(text));
  }

  private void until(Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      assertThat(process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos())
          .as("still worth waiting, after: %s", Files.readString(output))
          .isTrue();
      Thread.sleep(50);
    }
  }

  /** Waits for the status 0, and gives all that it printed. */
  String succeed() throws IOException, InterruptedException {
    boolean ended = process.waitFor(PATIENCE);
    String printed = Files.readString(output);
    assertThat(ended && process.exitValue() == 0).as("%s succeeded: %s", process, printed).isTrue();
    return printed;
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(output);
  }
}
