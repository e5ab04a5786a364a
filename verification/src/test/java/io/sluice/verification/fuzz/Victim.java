package io.sluice.verification.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.ErrorCode;
import io.sluice.MockPeer;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.SteppedNetwork;
import io.sluice.WireBytes;
import io.sluice.verbs.LinkLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A whole node on a simulated network, which must be none the worse for any input. */
final class Victim implements AutoCloseable {
  static final String ADDRESS = "sim://victim";
  static final int MAX_MESSAGE_BYTES = 20_000;

  private final Logger pollerLog = Logger.getLogger("io.sluice.poller");
  private final Logger handlerLog = Logger.getLogger("io.sluice.handler");
  private final List<Throwable> escaped = new ArrayList<>();

  final SteppedNetwork network = new SteppedNetwork(LinkLayer.ROCE);
  final Node node = network.node("victim", settings());
  final Node strangers = network.node("strangers", settings());
  final Region outgoing = strangers.allocate(256);
  private final Connection neighbour;
  private final int objectsAtRest;

  Victim() {
    // A poller contains what escapes a task, and only logs it.
    pollerLog.setFilter(record -> escaped.add(record.getThrown()));
    handlerLog.setLevel(Level.OFF);
    network.await(node.serve(ADDRESS, MockPeer.SERVICE));
    neighbour = network.await(strangers.connect(ADDRESS));
    objectsAtRest = network.wires().openObjects();
  }

  private static Settings.Builder settings() {
    return Settings.builder()
        .slotBytes(WireBytes.SLOT_BYTES)
        .maxStreams(4)
        .maxMessageBytes(MAX_MESSAGE_BYTES);
  }

  /** {@code DEVICE_FAILED} is how an exception that no parser meant to throw comes out. */
  void expect(Throwable failure) {
    if (!(failure instanceof SluiceException known) || known.code() == ErrorCode.DEVICE_FAILED) {
      escaped.add(failure);
    }
  }

  /** Call once the input's connection is closed. */
  void assertUnharmed() {
    network.settle();
    if (!escaped.isEmpty()) {
      throw new AssertionError("An exception escaped.", escaped.removeFirst());
    }
    assertThat(network.await(neighbour.call(MockPeer.ECHO, "well"))).isEqualTo("well");
    assertThat(network.wires().openObjects()).as("device objects").isEqualTo(objectsAtRest);
    assertThat(network.wires().overrunCount()).isZero();
    assertThat(node.connections()).hasSize(1);
    assertThat(node.counters().get(Counter.STAGING_BYTES)).isZero();
  }

  @Override
  public void close() {
    pollerLog.setFilter(null);
    handlerLog.setLevel(null);
  }
}
