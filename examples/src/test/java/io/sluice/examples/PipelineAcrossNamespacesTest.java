package io.sluice.examples;

import static io.sluice.examples.ServiceExamplesTest.assertSinkHadEachSquareOnce;
import static io.sluice.examples.ServiceExamplesTest.numbersIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.examples.Programs.Running;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each stage is a process in a network namespace of its own, wired to its neighbours alone. */
@Tag("netns")
class PipelineAcrossNamespacesTest {
  private static final String SOURCE = "tcp://192.0.2.1:7471";
  private static final String MIDDLE = "tcp://198.51.100.1:7471";
  private static final int COUNT = 1000;

  @AutoClose private final Programs programs = new Programs();
  @TempDir Path folder;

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
    return programs
        .start(folder, List.of("unshare", "--net", "sh", "-c", "echo ready; exec cat"))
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
    return startIn(namespace, Programs.java(Pipeline.class, arguments));
  }

  private Running startIn(long namespace, List<String> command) throws IOException {
    List<String> entering = new ArrayList<>(List.of("nsenter", "--net", "--target=" + namespace));
    entering.addAll(command);
    return programs.start(folder, entering);
  }
}
