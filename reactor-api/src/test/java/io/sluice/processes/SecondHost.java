package io.sluice.processes;

import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.Settings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The program of the second VM in {@link TwoHostsTest}. The test steers it over TCP on the second
 * link, so that the first can be spoilt.
 */
final class SecondHost {
  static final int CONTROL_PORT = 7470;

  /** Starts a server, given "ADDRESS [ACK time-out in ms]", and says where it listens. */
  static final Route.Call<String, String> SERVE = text("serve");

  /** Answers once the server at an address has ended, with how. */
  static final Route.Call<String, String> AWAIT_SERVER = text("await server");

  /** Answers once the one connection of the server at an address has ended, with how. */
  static final Route.Call<String, String> AWAIT_CONNECTION = text("await connection");

  /** Gives the link of a device a queueing discipline, as "DEVICE DISCIPLINE...". */
  static final Route.Call<String, String> SHAPE = text("shape");

  /** Runs {@code rdma link} with these words. */
  static final Route.Call<String, String> RDMA_LINK = text("rdma link");

  private final Map<String, Node> nodes = new ConcurrentHashMap<>();
  private final Map<String, Server> servers = new ConcurrentHashMap<>();

  /** The node of every server that has the default settings, so that it outlives a device. */
  private final Node usual = Node.create();

  private SecondHost() {}

  private static Route.Call<String, String> text(String name) {
    return Route.call(name, Codec.utf8(), Codec.utf8());
  }

  public static void main(String[] arguments) throws UnknownHostException {
    if (System.getenv("SOFT_RDMA") == null) {
      throw new IllegalStateException("This changes the host's links, so it runs only in the VM.");
    }
    String address = InetAddress.getByName(System.getenv("RDMA_ADDR2")).getHostAddress();
    Node control = Node.create(Settings.builder().peerTimeout(Duration.ofHours(1)).build());
    control
        .serve("tcp://" + address + ":" + CONTROL_PORT, new SecondHost().service())
        .flatMap(Server::onClose)
        .block();
  }

  private Service service() {
    return Service.builder()
        .call(SERVE, (_, words) -> serve(words.split(" ", -1)))
        .call(AWAIT_SERVER, (_, address) -> how(servers.get(address).onClose()))
        .call(
            AWAIT_CONNECTION,
            (_, address) ->
                how(
                    nodes.get(address).connections().stream()
                        .filter(connection -> connection.localAddress().equals(address))
                        .findAny()
                        .orElseThrow()
                        .onClose()))
        .call(SHAPE, (_, words) -> blocking(() -> shape(words)))
        .call(RDMA_LINK, (_, words) -> blocking(() -> Shell.run(("rdma link " + words).split(" "))))
        .build();
  }

  private Mono<String> serve(String[] words) {
    Node node =
        words.length == 1
            ? usual
            : Node.create(
                Settings.builder().ackTimeout(Duration.ofMillis(Long.parseLong(words[1]))).build());
    return node.serve(words[0], Workload.service(node))
        .map(
            server -> {
              nodes.put(server.address(), node);
              servers.put(server.address(), server);
              return server.address();
            });
  }

  private static Mono<String> how(Mono<Void> end) {
    return end.thenReturn("in order").onErrorResume(failure -> Mono.just(failure.getMessage()));
  }

  private static Mono<String> blocking(Runnable step) {
    return Mono.fromRunnable(step).thenReturn("").subscribeOn(Schedulers.boundedElastic());
  }

  /** Both hosts use this, each for the packets that it sends. */
  static void shape(String words) {
    List<String> parts = List.of(words.split(" ", 2));
    Shell.run(("tc qdisc replace dev " + parts.getFirst() + " root " + parts.getLast()).split(" "));
  }
}
