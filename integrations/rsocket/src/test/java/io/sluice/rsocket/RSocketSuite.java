package io.sluice.rsocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.ResourceLeakDetector;
import io.rsocket.Payload;
import io.rsocket.test.TransportTest;
import io.sluice.Node;
import io.sluice.Settings;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;

/** RSocket's own suite for transports, which also checks that every buffer is released. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(600)
abstract class RSocketSuite implements TransportTest {
  private final Node node;
  private final String listenAddress;
  private final boolean fragments;
  private TransportPair<String, CloseableServer> pair;

  RSocketSuite(int pollers, String listenAddress, boolean fragments) {
    node = Node.create(Settings.builder().pollers(pollers).build());
    this.listenAddress = listenAddress;
    this.fragments = fragments;
  }

  @BeforeAll
  void leaksAreTracked() {
    assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
  }

  /** Replaces the suite's set-up, which records a stack trace for every Reactor operator. */
  @BeforeEach
  @Override
  public void setup() {
    pair =
        new TransportPair<>(
            () -> listenAddress,
            (_, server, allocator) ->
                SluiceRSocketTransport.create(node, server.address()).withAllocator(allocator),
            (address, allocator) ->
                SluiceRSocketTransport.create(node, address).withAllocator(allocator),
            fragments);
  }

  /** The suite's check, but parked: twelve spinning StepVerifiers starve the poller of a core. */
  @Override
  public void check(Flux<Payload> payloads) {
    Flux<Payload> echoed = getClient().requestChannel(payloads).doOnNext(Payload::release);
    assertThat(echoed.limitRate(8).count().block(getTimeout())).isEqualTo(256);
  }

  @AfterAll
  void closeNode() {
    node.close();
  }

  @Override
  public Duration getTimeout() {
    return Duration.ofMinutes(5);
  }

  @Override
  public TransportPair<String, CloseableServer> getTransportPair() {
    return pair;
  }
}
