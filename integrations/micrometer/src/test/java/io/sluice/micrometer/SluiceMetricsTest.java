package io.sluice.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.Node;
import io.sluice.Topic;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class SluiceMetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  @AutoClose private final Node sender = Node.create();
  @AutoClose private final Node receiver = Node.create();

  private FunctionCounter total(String name, String node) {
    return registry.get(name).tag("node", node).functionCounter();
  }

  private double level(String name, String node) {
    return registry.get(name).tag("node", node).gauge().value();
  }

  @Test
  void aTopicsMetersShowItsStalledSubscriber() {
    Topic<Integer> topic = Topic.dropping(Codec.int32(), 10);
    new TopicMetrics(topic, "ticks").bindTo(registry);
    topic.deliveries().concatMap(_ -> Flux.never(), 0).subscribe();

    topic.publish(Flux.range(0, 25)).block();

    assertThat(registry.get("sluice.topic.dropped").functionCounter().count()).isEqualTo(14);
    assertThat(registry.get("sluice.topic.lag").tag("topic", "ticks").gauge().value())
        .isEqualTo(10);
    assertThat(registry.get("sluice.topic.subscribers").gauge().value())
        .isEqualTo(topic.subscribers())
        .isOne();
  }

  @Test
  void metersFollowEachNodeThroughItsClose() {
    new SluiceMetrics(sender, Tags.of("node", "sender")).bindTo(registry);
    new SluiceMetrics(receiver, Tags.of("node", "receiver")).bindTo(registry);
    // A meter that held only the binder, or a wrapper of its own, would go dead here.
    System.gc();

    String address = "shm://metrics-" + UUID.randomUUID();
    receiver
        .listen(address, c -> c.receive(Codec.int32()).delaySubscription(Duration.ofMillis(200)))
        .block();
    Connection connection = sender.connect(address).block();
    connection.send(Flux.range(0, 1000), Codec.int32()).block();

    assertThat(level("sluice.open.connections", "sender")).isEqualTo(1);
    assertThat(level("sluice.pinned.bytes", "sender")).isPositive();

    sender.close();
    receiver.close();

    assertThat(level("sluice.open.connections", "sender")).isZero();
    assertThat(total("sluice.messages.sent", "sender").count()).isEqualTo(1000);
    assertThat(total("sluice.messages.sent", "receiver").count()).isZero();
    assertThat(total("sluice.bytes.received", "receiver").count()).isEqualTo(4000);
    assertThat(total("sluice.no.demand.time", "sender").count())
        .isPositive()
        .isEqualTo(sender.counters().get(Counter.NO_DEMAND_NANOS) / 1e9);
  }

  @Test
  void everyCounterIsDescribedAndHasItsUnit() {
    new SluiceMetrics(sender).bindTo(registry);

    assertThat(registry.getMeters())
        .hasSize(Counter.values().length)
        .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());
    assertThat(unit("sluice.bytes.sent")).isEqualTo("bytes");
    assertThat(unit("sluice.no.cq.credit.time")).isEqualTo("seconds");
    assertThat(unit("sluice.errors")).isNull();
  }

  private String unit(String name) {
    return registry.get(name).meter().getId().getBaseUnit();
  }
}
