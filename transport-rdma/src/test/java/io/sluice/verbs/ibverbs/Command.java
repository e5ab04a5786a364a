package io.sluice.verbs.ibverbs;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A finished child process, with its output and errors together. */
record Command(int status, String output) {
  static Command run(List<String> words) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Command(process.waitFor(), output);
  }

  /** The words that run {@code main} in a new JVM. */
  static List<String> java(String flag, Class<?> main) {
    return List.of(
        System.getProperty("java.home") + "/bin/java",
        flag,
        "-XX:TieredStopAtLevel=1",
        "-cp",
        System.getProperty("java.class.path"),
        main.getName());
  }
}
