package io.sluice;

import java.util.Arrays;
import reactor.core.publisher.Mono;

/**
 * The time of a call through a client with one server, beside that of one on a connection. Each
 * call is made from the reply to the last, on {@code shm}, and both ends spin.
 */
final class ClientBenchmark {
  private static final Route.Call<Long, Long> ECHO =
      Route.call("echo", Codec.int64(), Codec.int64());
  private static final int WARM_UP_ROUNDS = 100;
  private static final int ROUNDS = 201;
  private static final int CALLS = 20_000;

  private ClientBenchmark() {}

  public static void main(String[] arguments) {
    Settings spinning = Settings.builder().pollers(1).idle(Settings.Idle.SPIN).build();
    try (Node serving = Node.create(spinning);
        Node other = Node.create(spinning)) {
      String address = "shm://client-benchmark-" + ProcessHandle.current().pid();
      serving
          .serve(address, Service.builder().call(ECHO, (_, number) -> Mono.just(number)).build())
          .block();
      compare("one thread", serving, address);
      compare("two threads", other, address);
    }
  }

  private static void compare(String label, Node node, String address) {
    try (Connection connection = node.connect(address).block();
        Client client = node.client(address)) {
      double[] direct = new double[ROUNDS];
      double[] ratios = new double[ROUNDS];
      for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        int at = Math.max(0, round);
        direct[at] = nanosPerCall(connection);
        ratios[at] = nanosPerCall(client) / direct[at];
      }
      Arrays.sort(direct);
      Arrays.sort(ratios);
      System.out.printf(
          "%s: connection %.0f ns, client %.3fx [%.3f, %.3f]%n",
          label,
          direct[ROUNDS / 2],
          ratios[ROUNDS / 2],
          ratios[ROUNDS / 10],
          ratios[ROUNDS * 9 / 10]);
    }
  }

  private static double nanosPerCall(Caller caller) {
    long start = System.nanoTime();
    caller.call(ECHO, 1L).repeat(CALLS - 1).then().block();
    return (System.nanoTime() - start) / (double) CALLS;
  }
}
