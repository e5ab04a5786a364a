package io.sluice.processes;

import static io.sluice.Rig.await;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The latency of calls on one connection, alone and while others come and go, on a card whose
 * set-up takes 200 ms a verb. One poller has both ends of every connection.
 */
final class SlowVerbsBenchmark {
  private static final int SLOW_MILLIS = 200;
  private static final int VISITORS = 8;
  private static final int WARM_UP_ROUNDS = 6;
  private static final int ROUNDS = 9;
  private static final int CALLS = 6000;
  private static final long INTERVAL_NANOS = 500_000;
  private static final String ON_THE_CARD = "--on-the-card";

  private final Node node;
  private final Connection open;
  private final AtomicInteger visits = new AtomicInteger();
  private volatile boolean visiting;

  private SlowVerbsBenchmark(Node node) {
    this.node = node;
    await(node.serve(SlowCard.ADDRESS, Workload.service(node)));
    open = await(node.connect(SlowCard.ADDRESS));
  }

  /** Takes an empty folder in which to build the card. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (!arguments[0].equals(ON_THE_CARD)) {
      System.out.print(
          SlowCard.run(Path.of(arguments[0]), 0, SlowVerbsBenchmark.class, ON_THE_CARD));
      return;
    }
    try (Node node =
        Node.create(Settings.builder().pollers(1).connectTimeout(Duration.ofMinutes(1)).build())) {
      new SlowVerbsBenchmark(node).compare();
    }
  }

  private void compare() throws InterruptedException {
    double[] alone = new double[ROUNDS];
    double[] beside = new double[ROUNDS];
    double[] ratios = new double[ROUNDS];
    // At full speed, so that connecting is compiled as it is in a server that has run for a while.
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      p99BesideVisitors();
    }
    SlowCard.setMillis(SLOW_MILLIS);
    visits.set(0);
    for (int round = 0; round < ROUNDS; round++) {
      alone[round] = p99Micros();
      beside[round] = p99BesideVisitors();
      ratios[round] = beside[round] / alone[round];
    }
    print("p99 alone, us", alone);
    print("p99 while others connect, us", beside);
    print("ratio", ratios);
    System.out.println(visits + " connections came and went");
  }

  private static void print(String label, double[] rounds) {
    Arrays.sort(rounds);
    System.out.printf(
        "%-30s %.2f (%.2f to %.2f)%n", label, rounds[ROUNDS / 2], rounds[0], rounds[ROUNDS - 1]);
  }

  private double p99BesideVisitors() throws InterruptedException {
    visiting = true;
    Mono<Void> visit =
        node.connect(SlowCard.ADDRESS)
            .flatMap(visitor -> visitor.shutdown(Duration.ZERO))
            .doOnSuccess(_ -> visits.incrementAndGet());
    var visitors =
        Flux.range(0, VISITORS).flatMap(_ -> visit.repeat(() -> visiting)).then().toFuture();
    double p99 = p99Micros();
    visiting = false;
    visitors.join();
    return p99;
  }

  /** Each call is timed from when it was due, so a stall shows in all that it delays. */
  private double p99Micros() throws InterruptedException {
    long[] nanos = new long[CALLS];
    CountDownLatch answered = new CountDownLatch(CALLS);
    long start = System.nanoTime();
    for (int call = 0; call < CALLS; call++) {
      int index = call;
      long due = start + call * INTERVAL_NANOS;
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      open.call(Workload.ECHO, new byte[64])
          .doOnNext(_ -> nanos[index] = System.nanoTime() - due)
          .doOnError(_ -> nanos[index] = Long.MAX_VALUE)
          .onErrorComplete()
          .subscribe(null, null, answered::countDown);
    }
    answered.await();
    Arrays.sort(nanos);
    return nanos[CALLS * 99 / 100] / 1000.0;
  }
}
