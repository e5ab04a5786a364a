package io.sluice.verbs.ibverbs;

import static io.sluice.verbs.VerbsException.Reason.ADDRESS_UNAVAILABLE;
import static io.sluice.verbs.ibverbs.LoadingTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.verbs.Address;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Endpoint;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Listener;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.RdmaOptions;
import io.sluice.verbs.Scheme;
import io.sluice.verbs.ServiceType;
import java.io.File;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What only a kernel device can show, beyond the conformance suite. */
@Tag("device")
class IbverbsDeviceTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Address NOWHERE = Address.parse("rdma://203.0.113.9:7471");
  private static final Address HERE = Address.parse("rdma://" + System.getenv("RDMA_ADDR") + ":0");

  private final Fabric fabric = IbverbsFabric.open(RdmaOptions.NONE);
  private final Queue<ConnectionEvent> events = new ArrayDeque<>();

  @AfterEach
  void close() {
    fabric.close();
  }

  @Test
  void listeningOnAnAddressThatNoDeviceOwnsIsRefused() {
    assertRefused(
        ADDRESS_UNAVAILABLE, "rdma link", () -> fabric.listen(NOWHERE, 1, ServiceType.RELIABLE));
  }

  @Test
  void anAddressWithNoRouteEndsInAnEventThatSaysSo() {
    assumeInVm();
    fabric.resolve(NOWHERE, PATIENCE, ServiceType.RELIABLE);

    assertThat(await(ConnectionEvent.Type.ADDR_ERROR).explanation())
        .contains(NOWHERE.toString(), "tcp://");
  }

  @Test
  void anIpv6AddressConnects() {
    assumeInVm();
    Address address = Address.parse("rdma://[" + System.getenv("RDMA_ADDR6") + "]:0");

    Endpoint server = connect(fabric.listen(address, 1, ServiceType.RELIABLE));

    assertThat(server.peerAddress().socket().getAddress()).isEqualTo(address.socket().getAddress());
  }

  @Test
  void aWildcardListenerServesTheDevicesAddress() {
    assumeInVm();
    Listener listener = fabric.listen(Address.parse("rdma://0.0.0.0:0"), 1, ServiceType.RELIABLE);
    var address = new InetSocketAddress(HERE.socket().getAddress(), listener.address().port());

    assertThat(connect(Address.of(Scheme.RDMA, address)).localAddress().socket())
        .isEqualTo(address);
  }

  @Test
  void closingAFabricReturnsItsDescriptorsAndKernelObjects() throws Exception {
    assumeInVm();
    connect(fabric.listen(HERE, 1, ServiceType.RELIABLE));
    String objects = kernelObjects();
    int descriptors = new File("/proc/self/fd").list().length;

    for (int i = 0; i < 10; i++) {
      IbverbsDeviceTest other = new IbverbsDeviceTest();
      other.connect(other.fabric.listen(HERE, 1, ServiceType.RELIABLE));
      other.close();
    }

    assertThat(new File("/proc/self/fd").list()).hasSizeLessThanOrEqualTo(descriptors);
    assertThat(kernelObjects()).contains("qp").isEqualTo(objects);
  }

  private static String kernelObjects() throws Exception {
    return Command.run(List.of("rdma", "resource", "show")).output();
  }

  @Test
  void exhaustingLockedMemoryGivesTheLimitAndTheFix() throws Exception {
    List<String> words = new ArrayList<>(List.of("prlimit", "--memlock=1048576"));
    if (System.getProperty("user.name").equals("root")) {
      words.addAll(List.of("setpriv", "--bounding-set=-ipc_lock"));
    }
    words.addAll(Command.java("--enable-native-access=ALL-UNNAMED", PinTwoMebibytes.class));

    assertThat(Command.run(words).output())
        .contains("register 2097152 bytes", "1024 KiB", "ulimit -l");
  }

  /** Only there is no other host in reach, and no other program on the device. */
  private static void assumeInVm() {
    assumeTrue(System.getenv("SOFT_RDMA") != null, "runs only under tools/with-soft-rdma");
  }

  private Endpoint connect(Listener listener) {
    return connect(listener.address());
  }

  /** Connects this fabric to itself, and returns the accepting end. */
  private Endpoint connect(Address address) {
    ConnectParameters parameters = ConnectParameters.of(new byte[0], 1);
    Endpoint client = fabric.resolve(address, PATIENCE, ServiceType.RELIABLE);
    await(ConnectionEvent.Type.ADDR_RESOLVED);
    withQueuePair(await(ConnectionEvent.Type.ROUTE_RESOLVED).endpoint());
    client.connect(parameters);
    Endpoint server = withQueuePair(await(ConnectionEvent.Type.CONNECT_REQUEST).endpoint());
    server.accept(parameters);
    await(ConnectionEvent.Type.ESTABLISHED);
    await(ConnectionEvent.Type.ESTABLISHED);
    return server;
  }

  private static Endpoint withQueuePair(Endpoint endpoint) {
    ProtectionDomain domain = endpoint.device().allocateDomain();
    domain.register(Arena.ofAuto().allocate(64), Set.of());
    endpoint.createQueuePair(
        domain, QueuePairSpec.of(endpoint.device().createCompletionQueue(2), 1, 1));
    return endpoint;
  }

  private ConnectionEvent await(ConnectionEvent.Type type) {
    long start = System.nanoTime();
    while (events.isEmpty() && System.nanoTime() - start < PATIENCE.toNanos()) {
      fabric.await(PATIENCE.toNanos());
      fabric.pollEvents(events::add);
    }
    ConnectionEvent event = events.remove();
    assertThat(event.type()).as("%s", event).isEqualTo(type);
    return event;
  }

  static final class PinTwoMebibytes {
    private PinTwoMebibytes() {}

    public static void main(String[] arguments) {
      try (Fabric fabric = IbverbsFabric.open(RdmaOptions.NONE)) {
        fabric
            .devices()
            .getFirst()
            .allocateDomain()
            .register(Arena.global().allocate(2 << 20), Set.of());
      }
    }
  }
}
