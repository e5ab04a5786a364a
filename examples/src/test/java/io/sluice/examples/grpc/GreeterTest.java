package io.sluice.examples.grpc;

import static io.sluice.examples.grpc.GreeterClient.exchange;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.sluice.netty.SluiceTransport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GreeterTest {
  private static final String SHM_DIR = "sluice.shm.dir";

  private final List<Process> processes = new ArrayList<>();
  private EventLoopGroup loops;
  private ManagedChannel channel;

  @AfterEach
  void stop() throws InterruptedException {
    processes.forEach(Process::destroyForcibly);
    System.clearProperty(SHM_DIR);
    if (channel != null) {
      channel.shutdownNow().awaitTermination(30, TimeUnit.SECONDS);
    }
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
  }

  @Test
  void roundRobinOverThreeProcessesSurvivesAKill(@TempDir Path directory) throws Exception {
    // A killed server leaves its socket behind.
    System.setProperty(SHM_DIR, directory.toString());
    SluiceTransport shm = SluiceTransport.of("shm");
    loops = new MultiThreadIoEventLoopGroup(1, shm.ioHandlerFactory());
    List<String> servers = new ArrayList<>();
    for (String port : List.of("1", "2", "3")) {
      run(GreeterServer.class, "shm", "localhost", port);
      servers.add("localhost:" + port);
    }
    for (Process server : processes) {
      assertThat(server.inputReader().readLine()).startsWith("Serving on port");
    }
    List<String> names = processes.stream().map(server -> "process " + server.pid()).toList();

    channel = GreeterClient.connect(shm, loops, String.join(",", servers));
    assertBalancedOver(names);
    assertEveryKindOfCall(3);

    Process victim = processes.getFirst().destroyForcibly();
    callUntilGone(names.getFirst());
    victim.waitFor();
    assertBalancedOver(names.subList(1, 3));
    assertEveryKindOfCall(2);

    Process client = run(GreeterClient.class, "shm", String.join(", ", servers));
    assertThat(client.inputReader().lines().limit(4))
        .startsWith("[g, R, P, C]", "[Hello Netty and gRPC]", "[Hello Netty, Hello gRPC]")
        .last()
        .asString()
        .startsWith("Hello caller 1, from process");
  }

  /** One process, since a JVM is slow to start on an emulated device. */
  @Test
  @Tag("device")
  void roundRobinOverThreeServersOnRdmaSurvivesAStop() throws Exception {
    String host = System.getenv("RDMA_ADDR");
    SluiceTransport rdma = SluiceTransport.of("rdma");
    loops = new MultiThreadIoEventLoopGroup(1, rdma.ioHandlerFactory());
    List<String> names = List.of("first", "second", "third");
    List<Server> servers = new ArrayList<>();
    for (String name : names) {
      servers.add(GreeterServer.start(rdma, loops, new InetSocketAddress(host, 0), name));
    }
    String addresses =
        servers.stream().map(each -> host + ":" + each.getPort()).collect(joining(","));
    channel = GreeterClient.connect(rdma, loops, addresses);
    assertBalancedOver(names);
    assertEveryKindOfCall(1);

    servers.getFirst().shutdownNow();
    callUntilGone(names.getFirst());
    assertBalancedOver(names.subList(1, 3));
    servers.forEach(Server::shutdownNow);
  }

  private Process run(Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(ProcessHandle.current().info().command().orElseThrow());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-D" + SHM_DIR + "=" + System.getProperty(SHM_DIR),
            "-cp",
            System.getProperty("java.class.path"),
            main.getName()));
    command.addAll(List.of(args));
    processes.add(
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start());
    return processes.getLast();
  }

  private String nextServer() {
    return GreeterClient.greet(channel, "you").replace("Hello you, from ", "");
  }

  /** Calls that were on their way to it may fail, and gRPC then stops choosing it. */
  private void callUntilGone(String server) {
    for (int callsElsewhere = 0; callsElsewhere < 6; callsElsewhere++) {
      try {
        callsElsewhere = nextServer().equals(server) ? 0 : callsElsewhere;
      } catch (StatusRuntimeException e) {
        assertThat(e.getStatus().getCode()).isIn(Status.Code.UNAVAILABLE, Status.Code.CANCELLED);
        callsElsewhere = 0;
      }
    }
  }

  private void assertBalancedOver(List<String> servers) {
    for (Set<String> seen = new HashSet<>(); !seen.containsAll(servers); ) {
      seen.add(nextServer());
    }
    Map<String, Long> calls =
        Stream.generate(this::nextServer)
            .limit(5L * servers.size())
            .collect(groupingBy(server -> server, counting()));
    assertThat(calls).containsOnlyKeys(servers);
    assertThat(calls.values()).containsOnly(5L);
  }

  private void assertEveryKindOfCall(int times) throws Exception {
    String large = "x".repeat(1 << 20);
    for (int i = 0; i < times; i++) {
      assertThat(GreeterClient.greet(channel, large)).startsWith("Hello " + large + ", from");
      assertThat(GreeterClient.spell(channel, "née")).containsExactly("n", "é", "e");
      assertThat(exchange(channel, Greeter.GREET_ALL, "a", "b")).containsExactly("Hello a and b");
      assertThat(exchange(channel, Greeter.GREET_EACH, "a", "b"))
          .containsExactly("Hello a", "Hello b");
    }
  }
}
