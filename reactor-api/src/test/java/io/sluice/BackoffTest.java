package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void theWaitBetweenAttemptsDoublesUpToItsLimitLessUpToHalf() {
    SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);
    List<Long> attempts = new ArrayList<>();
    Settings.Builder refusing =
        Settings.builder().accept(_ -> !attempts.add(network.poller("server").clock().nanoTime()));
    network.await(
        network.node("server", refusing).serve("sim://server", Services.echoing().build()));
    Settings.Builder patient =
        Settings.builder().reconnectBackoff(Duration.ofMillis(100), Duration.ofMillis(800));
    Client client = network.node("client", patient).client("sim://server");

    for (int caller = 0; caller < 3; caller++) {
      client.call(Services.ECHO, "").retry().subscribe();
    }
    network.advance(Duration.ofSeconds(10));

    assertThat(attempts.getFirst()).isZero();
    for (int i = 1; i < 10; i++) {
      long fullNanos = Math.min(800, 100 << (i - 1)) * 1_000_000L;
      assertThat(attempts.get(i) - attempts.get(i - 1)).isBetween(fullNanos / 2, fullNanos - 1);
    }
  }
}
