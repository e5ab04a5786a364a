package io.sluice.perf.compare;

import io.sluice.perf.cli.Failure;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code ucx_perftest -t tag_bw} over shared memory: two new processes for each run. */
final class Ucx implements Runner {
  private static final String PROGRAM = "ucx_perftest";
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int WARMUP_MESSAGES = 100;

  /** The last of its comma-separated figures is the overall rate of messages. */
  private static final Pattern FINAL_LINE =
      Pattern.compile("(?m)^\\s*\\d+(?:,[\\d.]+)+,([\\d.]+)\\s*$");

  private final List<Process> processes = new ArrayList<>();
  private final Path folder;
  private final int size;

  Ucx(int size, Path folder) {
    this.size = size;
    this.folder = folder;
  }

  static boolean isInstalled() {
    String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
    return Arrays.stream(path.split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, PROGRAM)));
  }

  @Override
  public RoundResult run(int operations) {
    try {
      int port = freePort();
      Process server = launch("server", "-p " + port);
      awaitListening(server, port);
      Process client =
          launch(
              "client",
              "127.0.0.1 -p "
                  + port
                  + " -t tag_bw -f -v -s "
                  + size
                  + " -n "
                  + operations
                  + " -w "
                  + WARMUP_MESSAGES);
      boolean ended =
          client.waitFor(PATIENCE) && client.exitValue() == 0 && server.waitFor(PATIENCE);
      Matcher result = FINAL_LINE.matcher(output("client"));
      if (!ended || !result.find()) {
        throw new Failure(PROGRAM + " gave no result: " + output("client"));
      }
      return new RoundResult(
          operations,
          Math.round(operations * 1e9 / Double.parseDouble(result.group(1))),
          Percentiles.NONE,
          null);
    } catch (IOException e) {
      throw new Failure(Failure.describe(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("It was interrupted.", e);
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    processes.clear();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** The server takes the first connection for its client, so only the kernel can be asked. */
  private void awaitListening(Process server, int port) throws IOException, InterruptedException {
    String listening = ":%04X 00000000:0000 0A".formatted(port);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!Files.readString(Path.of("/proc/net/tcp")).contains(listening)) {
      if (server.waitFor(Duration.ofMillis(2)) || System.nanoTime() - deadline > 0) {
        throw new Failure(PROGRAM + " did not start to listen: " + output("server"));
      }
    }
  }

  private Process launch(String side, String arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder((PROGRAM + " " + arguments).split(" "));
    builder.environment().putAll(Map.of("UCX_TLS", "sm,self", "LC_ALL", "C"));
    processes.add(
        builder.redirectErrorStream(true).redirectOutput(folder.resolve(side).toFile()).start());
    return processes.getLast();
  }

  private String output(String side) throws IOException {
    return Files.readString(folder.resolve(side)).strip();
  }
}
