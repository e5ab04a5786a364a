package io.sluice.processes;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.Client;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.ErrorCode;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Settings;
import io.sluice.SluiceException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Two VMs with two links between them. This runs on the first, and {@link SecondHost} on the other.
 */
@Tag("device")
@Tag("two-hosts")
class TwoHostsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(4);
  private static final String CLEAN = "pfifo";
  private static final String CUT = "netem loss 100%";
  private static final String PEER = System.getenv("PEER_ADDR");
  private static final String PEER2 = System.getenv("PEER_ADDR2");
  private static final String DRIVER = System.getenv("SOFT_RDMA");
  private static final boolean IWARP = "siw".equals(DRIVER);

  private static Node controlling;
  private static Connection second;

  private final Random random = new Random(1);
  private final List<Node> nodes = new ArrayList<>();

  @BeforeAll
  static void meet() {
    assumeTrue(
        System.getenv("SOFT_RDMA") != null, "changes the host's links, so runs only in the VM");
    controlling = Node.create(Settings.builder().peerTimeout(Duration.ofHours(1)).build());
    second =
        await(
            controlling
                .connect("tcp://" + PEER2 + ":" + SecondHost.CONTROL_PORT)
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, Duration.ofSeconds(1))));
  }

  @AfterAll
  static void part() {
    if (controlling != null) {
      controlling.close();
    }
  }

  @AfterEach
  void mend() {
    shape(CLEAN);
    nodes.forEach(Node::close);
  }

  private static <T> T await(Mono<T> result) {
    return result.block(PATIENCE);
  }

  private static String ask(Route.Call<String, String> route, String words) {
    return await(second.call(route, words));
  }

  private static void shape(String discipline) {
    ask(SecondHost.SHAPE, "rdma0 " + discipline);
    SecondHost.shape("rdma0 " + discipline);
  }

  private static String serve(String host) {
    return ask(SecondHost.SERVE, "rdma://" + host + ":0");
  }

  private Node node(Settings.Builder settings) {
    // Emulation makes a first handshake slow.
    nodes.add(Node.create(settings.connectTimeout(Duration.ofMinutes(1)).build()));
    return nodes.getLast();
  }

  private Connection connectAndWork(Node node, String address) {
    Connection connection = await(node.connect(address));
    await(Workload.round(node, connection, random));
    return connection;
  }

  @Test
  @Tag("soak")
  void streamsCallsAndTransfersAreWholeUnderLossDelayAndReordering() {
    Node node = node(Settings.builder());
    Connection connection = connectAndWork(node, serve(PEER));

    // Jitter would reorder nearly every packet of a burst, which RoCE's go-back-N cannot get past.
    shape("netem loss 1% delay 2ms reorder 5%");
    for (int round = 0; round < 10; round++) {
      await(Workload.round(node, connection, random));
    }

    assertThat(Shell.run("tc", "-s", "qdisc", "show", "dev", "rdma0")).doesNotContain("dropped 0,");
  }

  @Test
  void anOutageOfEightSecondsLosesNothing() throws InterruptedException {
    Node node = node(Settings.builder());
    Connection connection = connectAndWork(node, serve(PEER));

    SecondHost.shape("rdma0 " + CUT);
    CompletableFuture<Void> round = Workload.round(node, connection, random).toFuture();
    Thread.sleep(Duration.ofSeconds(8));
    assertThat(round).isNotDone();
    SecondHost.shape("rdma0 " + CLEAN);

    await(Mono.fromFuture(round));
    await(Workload.round(node, connection, random));
  }

  @Test
  @Tag("soak")
  void anOutageLongerThanThePeerTimeoutFailsBothEnds() {
    Node node = node(Settings.builder());
    String address = serve(PEER);
    Connection connection = connectAndWork(node, address);
    CompletableFuture<String> atServer =
        second.call(SecondHost.AWAIT_CONNECTION, address).toFuture();

    shape(CUT);

    assertFails(connection.onClose(), ErrorCode.CONNECTION_LOST);
    assertThat(await(Mono.fromFuture(atServer))).containsAnyOf("silent", "RETRY_EXC_ERR");
  }

  @Test
  @Tag("soak")
  void aShortAckTimeoutAndFewRetriesGiveUpBeforeThePeerTimeout() {
    assumeFalse(IWARP);
    Node node =
        node(
            Settings.builder()
                .peerTimeout(Duration.ofHours(1))
                .ackTimeout(Duration.ofSeconds(1))
                .retryCount(2));
    Connection connection = connectAndWork(node, serve(PEER));

    SecondHost.shape("rdma0 " + CUT);

    assertFails(connection.call(Workload.ECHO, new byte[1]), ErrorCode.CONNECTION_LOST)
        .hasMessageContaining("RETRY_EXC_ERR");
  }

  @Test
  @Tag("soak")
  void siwRefusesWhatItWouldIgnore() {
    assumeTrue(IWARP);
    String address = serve(PEER);

    assertFails(node(Settings.builder().retryCount(3)).connect(address), ErrorCode.UNSUPPORTED)
        .hasMessageContaining("retryCount");
    assertFails(node(Settings.builder().trafficClass(0x68)).connect(address), ErrorCode.UNSUPPORTED)
        .hasMessageContaining("trafficClass");
    assertFails(
            node(Settings.builder()).connect(ask(SecondHost.SERVE, "rdma://" + PEER + ":0 100")),
            ErrorCode.UNSUPPORTED)
        .hasMessageContaining("ackTimeout");
  }

  @Test
  @Tag("soak")
  void packetsCarryTheirTrafficClass() {
    assumeFalse(IWARP);
    String address = serve(PEER);
    // Whatever has another class goes to a band that counts it.
    SecondHost.shape("rdma0 handle 1: prio bands 2 priomap" + " 1".repeat(16));
    Shell.run(
        "tc filter add dev rdma0 parent 1: protocol ip u32 match ip tos 0x68 0xfc flowid 1:1"
            .split(" "));

    connectAndWork(node(Settings.builder()), address);
    assertThat(markedBand()).contains("Sent 0 bytes");
    connectAndWork(node(Settings.builder().trafficClass(0x68)), address);
    assertThat(markedBand()).doesNotContain("Sent 0 bytes");
  }

  private static String markedBand() {
    return Shell.run("tc", "-s", "class", "show", "dev", "rdma0", "classid", "1:1");
  }

  @Test
  @Tag("soak")
  void aLocalAddressIsUsedOrRefusedByName() throws Exception {
    Shell.run("ip", "address", "replace", "192.0.2.11/24", "dev", "rdma0");
    String address = serve(PEER);
    Node aliased = node(Settings.builder().localAddress(InetAddress.getByName("192.0.2.11")));
    Node foreign = node(Settings.builder().localAddress(InetAddress.getByName("203.0.113.9")));
    Node otherFamily = node(Settings.builder().localAddress(InetAddress.getByName("2001:db8::1")));

    assertThat(connectAndWork(aliased, address).localAddress()).startsWith("rdma://192.0.2.11:");
    assertFails(foreign.connect(address), ErrorCode.BAD_ADDRESS)
        .hasMessageContaining("localAddress 203.0.113.9");
    assertFails(otherFamily.connect(address), ErrorCode.BAD_ADDRESS)
        .hasMessageContaining("IPv4 for both");
  }

  @Test
  @Tag("soak")
  void aServerEndsWithItsDeviceWhichCanBeUsedAgainOnItsReturn() {
    Node node = node(Settings.builder());
    String address = serve(PEER);
    Connection connection = connectAndWork(node, address);
    Connection onOtherDevice = connectAndWork(node, serve(PEER2));

    ask(SecondHost.RDMA_LINK, "delete " + DRIVER + "0");

    assertThat(ask(SecondHost.AWAIT_SERVER, address)).contains("device was removed");
    assertFails(connection.onClose(), ErrorCode.CONNECTION_LOST);
    await(Workload.round(node, onOtherDevice, random));
    ask(SecondHost.RDMA_LINK, "add " + DRIVER + "0 type " + DRIVER + " netdev rdma0");
    connectAndWork(node, serve(PEER));
  }

  @RepeatedTest(4) // The flush of a connection races the news of its device.
  @Tag("soak")
  void aClientLetsGoOfItsLastDeviceAndConnectsAgainOnItsReturn() {
    Node node = node(Settings.builder());
    String address = serve(PEER);
    Connection connection = connectAndWork(node, address);

    Shell.run("rdma", "link", "delete", DRIVER + "1");
    Shell.run("rdma", "link", "delete", DRIVER + "0");

    try {
      assertThatThrownBy(() -> await(connection.onClose())).hasMessageContaining("removed");
      assertFails(node.connect(address), ErrorCode.NO_DEVICE);
    } finally {
      for (String number : List.of("0", "1")) {
        Shell.run(
            "rdma", "link", "add", DRIVER + number, "type", DRIVER, "netdev", "rdma" + number);
      }
    }
    connectAndWork(node, address);
  }

  @Test
  @Tag("soak")
  void connectsToADeadHostHoldUpNeitherOthersNorTheDevicesRemoval() {
    Node node = Node.create(Settings.builder().connectTimeout(Duration.ofSeconds(20)).build());
    nodes.add(node);
    String address = serve(PEER);
    connectAndWork(node, address);
    shape(CUT);

    await(
        Flux.range(0, 70)
            .flatMap(_ -> node.connect(address).onErrorComplete(SluiceException.class))
            .then());

    connectAndWork(node, serve(PEER2));
    Shell.run("timeout", "30", "rdma", "link", "delete", DRIVER + "0");
    Shell.run("rdma", "link", "add", DRIVER + "0", "type", DRIVER, "netdev", "rdma0");
  }

  @Test
  @Tag("soak")
  void aProcessCanHaveAHundredConnections() {
    Node node = node(Settings.builder());
    String address = serve(PEER);

    assertThat(await(node.connect(address).repeat(99).count())).isEqualTo(100);
  }

  @Test
  @Tag("soak")
  void aPortThatGoesDownIsCounted() {
    Node node = node(Settings.builder());
    Connection connection = connectAndWork(node, serve(PEER));

    Shell.run("ip", "link", "set", "rdma0", "down");
    try {
      eventually(() -> connection.counters().get(Counter.DEVICE_ERRORS) > 0);
    } finally {
      // rxe's own management queue pair would stay in error, so the device is made anew.
      Shell.run("rdma", "link", "delete", DRIVER + "0");
      Shell.run("ip", "link", "set", "rdma0", "up");
      Shell.run("rdma", "link", "add", DRIVER + "0", "type", DRIVER, "netdev", "rdma0");
    }
  }

  @Test
  @Tag("soak")
  void aLostRequestIsMadeAgainSoonerThanTheKernelWould() {
    assumeFalse(IWARP);
    String address = serve(PEER);
    // The kernel resends after 4.3 s.
    Node node = Node.create(Settings.builder().connectTimeout(Duration.ofSeconds(4)).build());
    nodes.add(node);
    await(node.connect(address).retry(5));
    SecondHost.shape("rdma0 " + CUT);

    CompletableFuture<Connection> connecting = node.connect(address).toFuture();
    eventually(
        () -> !Shell.run("tc", "-s", "qdisc", "show", "dev", "rdma0").contains("dropped 0,"));
    SecondHost.shape("rdma0 " + CLEAN);

    await(Workload.round(node, await(Mono.fromFuture(connecting)), random));
  }

  @Test
  @Tag("soak")
  void aClientMovesToTheOtherLinkAndComesBack() {
    Node node = node(Settings.builder());
    String first = serve(PEER);
    Client client = node.client(first, serve(PEER2));
    Mono<byte[]> call = client.call(Workload.ECHO, new byte[1]);
    eventually(() -> await(call) != null && node.connections().size() == 2);

    // After `ip link set down`, rxe's own management queue pair stays in error, even for rping.
    shape(CUT);
    await(
        node.connections().stream()
            .filter(lost -> lost.peerAddress().equals(first))
            .findAny()
            .orElseThrow()
            .onClose()
            .onErrorComplete());
    await(call.repeat(10).then());
    shape(CLEAN);

    await(
        call.repeat(
                () ->
                    node.connections().stream()
                        .filter(connection -> connection.peerAddress().equals(first))
                        .noneMatch(back -> back.counters().get(Counter.MESSAGES_RECEIVED) > 0))
            .delayElements(Duration.ofMillis(100))
            .then());
  }
}
