package io.sluice.processes;

import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Counter;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Rig;
import io.sluice.verbs.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Host names, in a child whose only name service is a hosts file of loopback addresses. */
@EnabledOnOs(OS.LINUX)
class NamesTest extends WithChildren {
  private Child childWithHosts(String lines) throws IOException {
    Path hosts = Files.writeString(directory.resolve("hosts"), lines);
    return child(
        "-Djdk.net.hosts.file=" + hosts, "-Dreactor.schedulers.defaultBoundedElasticSize=1");
  }

  private static int serveOn(Node node, String host, int port) {
    return Address.parse(
            await(node.serve("tcp://" + host + ":" + port, Workload.service(node))).address())
        .port();
  }

  @Test
  void everyAddressIsTriedPastOneThatRefusesAndOneThatIsSilent() throws IOException {
    Child child = childWithHosts("127.0.0.2 many.test\n127.0.0.3 many.test\n127.0.0.4 many.test\n");
    int port = serveOn(rig.node(), "127.0.0.4", 0);

    try (Socket refusing = new Socket();
        ServerSocket silent = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.3"))) {
      refusing.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), port));
      child.ask("hold", "tcp://many.test:" + port);
      child.ask("work");

      // The attempt that lost is hung up on.
      try (Socket lost = silent.accept()) {
        lost.setSoTimeout((int) Rig.PATIENCE.toMillis());
        assertThat(lost.getInputStream().readAllBytes()).startsWith('S', 'L');
      }
    }
  }

  @Test
  void whenNoAddressLetsItInARefusalIsReportedBeforeASilence() throws IOException {
    Child child = childWithHosts("127.0.0.2 many.test\n127.0.0.3 many.test\n");
    child.ask("set", "connectTimeout", 3000);
    int port = serveOn(rig.node(Rig.settings().accept(_ -> false)), "127.0.0.3", 0);

    try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.2"))) {
      child.assertFails(ErrorCode.REFUSED, "hold", "tcp://many.test:" + port);
    }
  }

  @Test
  void aClientUsesEveryAddressOfANameAndFollowsItWhenTheyChange() throws IOException {
    Path hosts =
        Files.writeString(directory.resolve("hosts"), "127.0.0.2 many.test\n127.0.0.3 many.test\n");
    Child child = child("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0");
    List<Node> servers = List.of(rig.node(), rig.node(), rig.node());
    int port = serveOn(servers.get(0), "127.0.0.2", 0);
    serveOn(servers.get(1), "127.0.0.3", port);
    serveOn(servers.get(2), "127.0.0.4", port);
    child.ask("client", "tcp://many.test:" + port);
    IntPredicate isCalled =
        server ->
            child.ask("call") != null
                && servers.get(server).counters().get(Counter.STREAMS_OPENED) > 0;
    Rig.eventually(() -> isCalled.test(0) && isCalled.test(1));

    Files.move(
        Files.writeString(directory.resolve("next"), "127.0.0.3 many.test\n127.0.0.4 many.test\n"),
        hosts,
        StandardCopyOption.ATOMIC_MOVE);

    Rig.eventually(() -> isCalled.test(2) && servers.get(0).connections().isEmpty());
    assertThat(servers.get(1).counters().get(Counter.CONNECTIONS_OPENED)).isOne();
  }

  @Test
  void aLookUpNeedsNoWorkerOfReactors() throws IOException {
    Child child = childWithHosts("127.0.0.1 one.test\n");
    child.ask("set", "connectTimeout", 30_000);

    child.ask("hold-from-worker", "tcp://one.test:" + serveOn(rig.node(), "127.0.0.1", 0));
  }

  @Test
  void aLookUpThatHangsEndsAtConnectTimeoutAndHoldsOneThread() {
    // Opening a pipe that nobody writes to never returns.
    Path hosts = directory.resolve("hosts");
    Shell.run("mkfifo", hosts.toString());
    Child child = child("-Djdk.net.hosts.file=" + hosts);
    child.ask("set", "connectTimeout", 200);

    child
        .assertFails(ErrorCode.UNAVAILABLE, "hold", "tcp://hangs.test:1")
        .contains("looked up", "connectTimeout");
    long threads = child.footprint().threads();
    for (String command : new String[] {"hold", "hold", "serve"}) {
      child.assertFails(ErrorCode.UNAVAILABLE, command, "tcp://hangs.test:1");
    }

    assertThat(child.footprint().threads()).isEqualTo(threads);
  }
}
