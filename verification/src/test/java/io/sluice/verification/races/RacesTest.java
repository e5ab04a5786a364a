package io.sluice.verification.races;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs jcstress on every class named {@code *Races}. Its reports stay in target/jcstress. */
class RacesTest {
  private static final int RACES = 10;
  private static final String FLAGS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void briefly() throws IOException, InterruptedException {
    run("-iters", "2", "-time", "400", "-sc", "false", "-jvmArgs", "-XX:+UseSerialGC");
  }

  /** With each actor under each compiler. */
  @Test
  @Tag("soak")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void atLength() throws IOException, InterruptedException {
    run("-iters", "3", "-time", "1000", "-sc", "true", "-jvmArgs", "-XX:+UseSerialGC");
  }

  private static void run(String... options) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of("target", "jcstress"));
    Path log = folder.resolve("output.txt");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), "org.openjdk.jcstress.Main"));
    command.addAll(
        List.of(
            "-v",
            "-f",
            "1",
            "-fsm",
            "1",
            "-af",
            "NONE",
            "-pth",
            "false",
            "-strideCount",
            "4",
            "-jvmArgsPrepend",
            FLAGS));
    command.addAll(List.of(options));
    Process jcstress =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jcstress.waitFor();
      String output = Files.readString(log);
      assertThat(status).as(output).isZero();
      // It also exits with 0 when it finds no test, or too few processors to run one.
      assertThat(output).contains("All remaining tests: " + RACES + " matching test results");
    } finally {
      jcstress.descendants().forEach(ProcessHandle::destroy);
      jcstress.destroy();
    }
  }
}
