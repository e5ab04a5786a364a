package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
  @Test
  void itsCodeRunsWithItsFlags(@TempDir Path folder) throws Exception {
    String readme = Files.readString(Path.of("../README.md"));
    Path source =
        Files.writeString(folder.resolve("Echo.java"), between(readme, "```java\n", "```"));
    Path flags =
        Files.writeString(folder.resolve("flags"), between(readme, "Start the JVM with `", "`"));
    Path output = folder.resolve("output");

    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + flags,
                "-cp",
                System.getProperty("java.class.path"),
                source.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(java.waitFor(Duration.ofSeconds(100))).as("ended").isTrue();
      assertThat(Files.readString(output))
          .endsWith("1000000 messages came back\n")
          .doesNotContain("WARNING");
      assertThat(java.exitValue()).isZero();
    } finally {
      java.destroyForcibly();
    }
  }

  private static String between(String text, String before, String after) {
    assertThat(text).contains(before);
    int start = text.indexOf(before) + before.length();
    return text.substring(start, text.indexOf(after, start));
  }
}
