package io.sluice.examples;

import static io.sluice.examples.ServiceExamplesTest.assertSinkHadEachSquareOnce;
import static io.sluice.examples.ServiceExamplesTest.numbersIn;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each stage is a process in a network namespace of its own, wired to its neighbours alone. */
@Tag("netns")
class PipelineAcrossNamespacesTest {
  private static final String SOURCE = "tcp://192.0.2.1:7471";
  private static final String MIDDLE = "tcp://198.51.100.1:7471";
  private static final int COUNT = 1000;

  private final List<Process> started = new ArrayList<>();
  @TempDir Path folder;

  private record Running(Process process, Path output) {
    List<String> lines() throws IOException {
      String text = Files.readString(output);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    Running await(Predicate<List<String>> condition) throws Exception {
      while (!condition.test(lines())) {
        assertThat(process.isAlive()).as("alive after %s", lines()).isTrue();
        Thread.sleep(5);
      }
      return this;
    }

    Running awaitLine(String start) throws Exception {
      return await(lines -> lines.stream().anyMatch(line -> line.startsWith(start)));
    }
  }

  @Test
  void whenTheMiddleIsKilledAndRestartedNothingIsDuplicated() throws Exception {
    long a = newNamespace();
    long b = newNamespace();
    long c = newNamespace();
    wire(a, b, "first", "192.0.2");
    wire(b, c, "second", "198.51.100");
    Running source = stage(a, "source", SOURCE).awaitLine("listening");
    Running middle = stage(b, "middle", MIDDLE, SOURCE).awaitLine("listening");
    Running sink = stage(c, "sink", MIDDLE, "" + COUNT).awaitLine("sink: 400");

    middle.process().destroyForcibly().waitFor();
    sink.awaitLine("sink: CONNECTION_LOST").awaitLine("sink: UNAVAILABLE");
    source.awaitLine("source: counted from 0 ");
    stage(b, "middle", MIDDLE, SOURCE);

    assertThat(sink.process().waitFor()).isZero();
    assertSinkHadEachSquareOnce(sink.lines(), COUNT);
    source.await(lines -> numbersIn(lines, "source: ").size() >= 2);
    List<List<Long>> calls = numbersIn(source.lines(), "source: ");
    long resumedAt = calls.getLast().getFirst();
    assertThat(calls).as("the source's calls, none replayed").hasSize(2);
    assertThat(resumedAt).isGreaterThan(20);
    assertThat(calls.getFirst().getLast()).isBetween(resumedAt, resumedAt + 16);
    assertThat(calls.getLast().getLast()).isBetween((long) COUNT, COUNT + 16L);
  }

  /** A namespace lives as long as the process that is returned, which ends with this JVM. */
  private long newNamespace() throws Exception {
    return start(List.of("unshare", "--net", "sh", "-c", "echo ready; exec cat"))
        .awaitLine("ready")
        .process()
        .pid();
  }

  private void wire(long from, long to, String name, String subnet) throws Exception {
    shell(from, "ip link add name %s type veth peer name %s netns %s".formatted(name, name, to));
    String bringUp = "ip address add %s.%s/24 dev %s; ip link set %s up";
    shell(from, bringUp.formatted(subnet, 1, name, name));
    shell(to, bringUp.formatted(subnet, 2, name, name));
  }

  private void shell(long namespace, String script) throws Exception {
    Running shell = startIn(namespace, List.of("sh", "-ec", script));
    assertThat(shell.process().waitFor()).as("%s: %s", script, shell.lines()).isZero();
  }

  private Running stage(long namespace, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@../perf/jvm.options",
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Pipeline.class.getName()));
    command.addAll(List.of(arguments));
    return startIn(namespace, command);
  }

  private Running startIn(long namespace, List<String> command) throws IOException {
    List<String> entering = new ArrayList<>(List.of("nsenter", "--net", "--target=" + namespace));
    entering.addAll(command);
    return start(entering);
  }

  private Running start(List<String> command) throws IOException {
    Path output = folder.resolve(started.size() + ".out");
    started.add(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start());
    return new Running(started.getLast(), output);
  }

  @AfterEach
  void killAll() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
