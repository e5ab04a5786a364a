package io.sluice.verbs.conformance;

import static io.sluice.verbs.VerbsException.Reason.FAILED;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import io.sluice.fabrics.NicProfile;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.Access;
import io.sluice.verbs.Capabilities;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.ConnectParameters;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ReceiveBatch;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Holds each vendor's profile to its column in the manual. The conformance suite checks that it
 * refuses each feature that it lacks.
 */
@ParameterizedClass
@EnumSource(
    mode = EnumSource.Mode.EXCLUDE,
    names = {"ROCE", "IWARP"})
class NicProfileTest {
  private final NicProfile profile;
  private final Map<String, String> manual;
  @AutoClose private final Rig rig;

  NicProfileTest(NicProfile profile) {
    this.profile = profile;
    manual = DeviceTable.column(profile.name());
    rig = new Rig(new SimulatedSubject(new SimulatedNetwork(1, () -> 0, profile).host("both")));
  }

  private int number(String row) {
    return Integer.parseInt(manual.get(row).replaceAll("\\D", ""));
  }

  @Test
  void reportsItsLinkLayerAndFeatures() {
    Capabilities device = rig.resolve().capabilities;
    assertThat(device).isEqualTo(profile.capabilities());
    assertThat(manual.get("Link layer")).isEqualToIgnoringCase(device.linkLayer().name());
    Map.of(
            "Windows and invalidation",
            List.of(
                Feature.WINDOW_TYPE_1,
                Feature.WINDOW_TYPE_2,
                Feature.LOCAL_INVALIDATE,
                Feature.SEND_INVALIDATE),
            "SEND with an immediate",
            List.of(Feature.SEND_IMMEDIATE),
            "WRITE with an immediate",
            List.of(Feature.WRITE_IMMEDIATE),
            "Atomics",
            List.of(Feature.ATOMICS),
            "Shared receive queues",
            List.of(Feature.SHARED_RECEIVE_QUEUE),
            "Datagrams",
            List.of(Feature.DATAGRAM),
            "Multicast",
            List.of(Feature.MULTICAST))
        .forEach(
            (row, features) ->
                features.forEach(
                    feature ->
                        assertThat(manual)
                            .containsEntry(row, DeviceTable.cell(device.has(feature)))));
  }

  @Test
  void sendsInlineWhatItGrantsAndNoMore() {
    Pair pair = rig.connect(spec -> spec.withInlineBytes(128));
    Side client = pair.client();
    int granted = number("Inline bytes, of 128 asked for");
    assertThat(client.queuePair.maxInlineBytes()).isEqualTo(granted);
    Memory source = client.memory(granted + 1);
    Memory inbox = pair.server().receive(1, granted + 1);
    SendBatch batch = new SendBatch(2, 1);
    batch.send(2).buffer(source.region, 0, granted).inline();
    batch.send(3).buffer(source.region, 0, granted + 1).inline();
    assertThat(client.queuePair.post(batch)).isOne();
    assertThat(client.queuePair.postFailure()).hasMessageContaining("maxInlineBytes");
    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isEqualTo(granted);
    inbox.assertHolds(0, source, 0, granted);
  }

  @Test
  void refusesAMessageOverItsLimit(@TempDir Path folder) throws IOException {
    int limit = number("Bytes in a message");
    assertThat(profile.capabilities().maxMessageBytes()).isEqualTo(limit);
    Side client = rig.connectWithBuffers(2).client();
    // The file is sparse, so its size costs nothing.
    try (Arena arena = Arena.ofConfined();
        FileChannel file = FileChannel.open(folder.resolve("message"), CREATE, READ, WRITE)) {
      MemoryRegion region = client.domain.register(file.map(READ_WRITE, 0, limit, arena), Set.of());
      SendBatch tooLong =
          Side.batch(batch -> batch.send(1).buffer(region, 0, limit).buffer(region, 0, 1));
      assertThat(client.queuePair.post(tooLong)).isZero();
      assertThat(client.queuePair.postFailure()).hasMessageContaining("maxMessageBytes");
    }
  }

  @Test
  void refusesMoreBuffersThanItTakes() {
    int most = number("Buffers in a request");
    Side side = rig.resolve();
    assertRefused(INVALID, () -> side.open(side.spec().withMaxBuffers(most + 1)));

    Pair pair = rig.connect(spec -> spec.withMaxBuffers(most));
    int inRead = number("Buffers in a READ");
    Memory source = pair.server().memory(inRead + 1);
    Memory sink = pair.client().memory(inRead + 1);
    SendBatch batch = new SendBatch(2, inRead + 1);
    for (int count = inRead; count <= inRead + 1; count++) {
      SendRequest read = batch.read(count, source.address(), source.key()).signalled();
      for (int i = 0; i < count; i++) {
        read.buffer(sink.region, i, 1);
      }
    }
    assertThat(pair.client().queuePair.post(batch)).isOne();
    pair.client().expect(inRead, CompletionKind.READ);
  }

  @Test
  void refusesMoreReadsInFlightThanItTakes() {
    int most = number("READs in flight");
    Side client = rig.resolve().open();
    assertRefused(
        INVALID, () -> client.endpoint.connect(ConnectParameters.of(new byte[0], most + 1)));
    client.endpoint.connect(ConnectParameters.of(new byte[0], most));
    assertThat(rig.passive.request().initiatorDepth()).isEqualTo(most);
  }

  @Test
  void refusesQueuesOutsideItsRange() {
    String[] range = manual.get("Requests in a queue").replace(",", "").split(" to ", -1);
    int least = Integer.parseInt(range[0]);
    int most = Integer.parseInt(range[1]);
    Side side = rig.resolve();
    for (int depth : new int[] {least - 1, most + 1}) {
      assertThatRuntimeException()
          .isThrownBy(() -> side.open(QueuePairSpec.of(side.completions, depth, 1)))
          .withMessageContaining(String.valueOf(depth));
      assertThatRuntimeException()
          .isThrownBy(() -> side.open(QueuePairSpec.of(side.completions, 1, depth)))
          .withMessageContaining(String.valueOf(depth));
    }
    side.open(QueuePairSpec.of(side.completions, least, most));
    int entries = number("Entries in a completion queue");
    assertThat(side.capabilities.maxCompletions()).isEqualTo(entries);
    assertRefused(INVALID, () -> side.device.createCompletionQueue(entries + 1));
  }

  @Test
  void armsForSolicitedMessagesOrForAll() {
    Pair pair = rig.connect();
    pair.server().completions.armSolicited();
    pair.probe();
    rig.linger();
    assertThat(manual)
        .containsEntry("Solicited arm", DeviceTable.cell(rig.passive.completionEvents.isEmpty()));
  }

  @Test
  void refusesTheRightsThatItsDriverDoesNotKnow() {
    Side side = rig.resolve();
    for (Access right : List.of(Access.REMOTE_ATOMIC, Access.WINDOW_BIND)) {
      if (manual.get("Rights refused").contains(right.name())) {
        assertThat(assertRefused(() -> side.memory(8, Access.LOCAL_WRITE, right)))
            .hasMessageContainingAll(right.name(), "EINVAL");
      } else {
        assertThat(side.memory(8, Access.LOCAL_WRITE, right).region.length()).isEqualTo(8);
      }
    }
  }

  @Test
  void aFailedQueuePairFlushesWhatItHadAndFlushesOrRefusesMore() {
    Side client = rig.connect().client();
    QueuePair queuePair = client.queuePair;
    client.receive(1, 8);
    queuePair.modify(QueuePairState.ERROR, queuePair.attributes());
    client.expect(1, CompletionStatus.WR_FLUSH_ERR);

    ReceiveBatch receives = new ReceiveBatch(1, 1);
    receives.receive(2);
    SendBatch sends = Side.batch(batch -> batch.send(2));
    String fate = manual.get("A post after a failure");
    for (IntSupplier post :
        List.<IntSupplier>of(() -> queuePair.post(sends), () -> queuePair.post(receives))) {
      if (fate.equals("flushed")) {
        assertThat(post.getAsInt()).isOne();
        client.expect(2, CompletionStatus.WR_FLUSH_ERR);
      } else {
        assertThat(post.getAsInt()).isZero();
        assertThat(queuePair.postFailure()).hasMessageContaining(fate);
        assertThat(queuePair.postFailure().reason())
            .isEqualTo(fate.equals("EIO") ? FAILED : INVALID);
        client.expectNoCompletion();
      }
    }
    assertThat(queuePair.state()).isEqualTo(QueuePairState.ERROR);
  }
}
