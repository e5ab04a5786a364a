package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The processes of a test, each with its output in a file. Closing this kills them. */
final class Programs implements AutoCloseable {
  record Running(Process process, Path output) {
    List<String> lines() throws IOException {
      String text = Files.readString(output);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    Running await(Predicate<List<String>> condition) throws Exception {
      while (!condition.test(lines())) {
        assertThat(process.isAlive()).as("alive after %s", lines()).isTrue();
        Thread.sleep(20);
      }
      return this;
    }

    Running awaitLine(String start) throws Exception {
      return await(lines -> lines.stream().anyMatch(line -> line.startsWith(start)));
    }
  }

  private final List<Process> started = new ArrayList<>();

  static List<String> java(Class<?> program, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@../perf/jvm.options",
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                program.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  Running start(Path folder, List<String> command) throws IOException {
    Path output = folder.resolve(started.size() + ".out");
    started.add(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start());
    return new Running(started.getLast(), output);
  }

  @Override
  public void close() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
