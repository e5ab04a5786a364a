package io.sluice.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.ErrorCode;
import io.sluice.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;

/** A JVM that runs a {@link Peer}. Closing it checks that its log shows no crash or corruption. */
final class Child implements AutoCloseable {
  private static final List<String> JAVA =
      List.of(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
          "--enable-native-access=ALL-UNNAMED",
          "-Xmx64m",
          "-Xlog:disable",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData",
          "-XX:+DisplayVMOutputToStderr");

  private final Process process;
  private final PrintWriter commands;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private final Thread logger;

  /** Enough to start a JVM in an emulator on a busy machine. */
  private Duration patience = Duration.ofMinutes(4);

  /** {@code wrapper} is a command that runs the rest of its line, such as {@code unshare --net}. */
  Child(List<String> wrapper, List<String> flags, long seed) {
    List<String> words = new ArrayList<>(wrapper);
    words.addAll(JAVA);
    words.addAll(flags);
    words.addAll(List.of("-cp", Jars.CLASS_PATH, Peer.class.getName(), Long.toString(seed)));
    try {
      process = new ProcessBuilder(words).directory(Path.of("/").toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    logger = follow(process.errorReader(UTF_8), log::add);
    var _ = follow(process.inputReader(UTF_8), answers::add);
  }

  private static Thread follow(BufferedReader stream, Consumer<String> lines) {
    return Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              try (stream) {
                stream.lines().forEach(lines);
              } catch (IOException | UncheckedIOException killed) {
                // The end of the stream either way.
              }
              lines.accept("exited");
            });
  }

  Child withPatience(Duration longer) {
    patience = longer;
    return this;
  }

  /** Gives a command, and does not wait for the answer. */
  void tell(Object... words) {
    commands.println(Arrays.stream(words).map(String::valueOf).collect(joining(" ")));
  }

  /** The answer to the oldest command that has had none, good or bad. */
  String answer() {
    try {
      String answer = answers.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
      assertThat(answer).as("an answer in time, from a child that logged:\n%s", log()).isNotNull();
      return answer;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  String attempt(Object... words) {
    tell(words);
    return answer();
  }

  /** The result of a command that must succeed. */
  String ask(Object... words) {
    String answer = attempt(words);
    assertThat(answer)
        .as("%s, in a child that logged:\n%s", List.of(words), log())
        .startsWith("ok ");
    return answer.substring("ok ".length());
  }

  /** The message of a command that must fail. */
  AbstractStringAssert<?> assertFails(ErrorCode code, Object... words) {
    return assertThat(attempt(words))
        .as("%s, in a child that logged:\n%s", List.of(words), log())
        .startsWith("failed " + code);
  }

  Footprint footprint() {
    return Footprint.parse(ask("footprint"));
  }

  Memory memory() {
    return Memory.parse(ask("memory"));
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  long pid() {
    return process.pid();
  }

  String log() {
    return String.join("\n", log);
  }

  /** Waits, because the other threads run on until the one that takes the signal gets a core. */
  void freeze() {
    Shell.signal("STOP", pid());
    Rig.eventually(this::isFrozen);
  }

  private boolean isFrozen() {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
          return false;
        }
      }
      return true;
    } catch (IOException threadEnded) {
      return false;
    }
  }

  void thaw() {
    Shell.signal("CONT", pid());
  }

  void kill() {
    // The handle leaves the pipes open, so that the log is read to its end.
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() throws InterruptedException {
    kill();
    commands.close();
    logger.join(patience);
    assertLogIsClean();
  }

  void assertLogIsClean() {
    assertThat(log()).doesNotContain(Workload.CORRUPTION, "SEVERE", "Exception in thread", "ERROR");
  }
}
