package io.sluice.verbs.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.verbs.Access;
import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.Device;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairAttributes;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The binding against stand-ins that behave as the vendors' providers are written to. */
@Tag("headers")
class QuirksTest {
  @TempDir Path folder;

  private static QueuePair pairOn(Device device, ProtectionDomain domain) {
    QueuePairSpec spec = QueuePairSpec.of(device.createCompletionQueue(8), 4, 4);
    return StandIn.connect(domain, spec.withInlineBytes(128));
  }

  @ParameterizedTest
  @CsvSource({
    "mlx5, 96, 8928, true, 1",
    "bnxt_re, 96, 8928, false, 1",
    "mana, 0, 16777216, false, 0",
    "efa, 96, 8928, true, 0"
  })
  void aDeviceClaimsOnlyWhatItsProviderCanDo(
      String provider, int inlineBytes, int messageBytes, boolean windows, int solicited)
      throws Exception {
    StandIn standIn = StandIn.buildAs(provider, folder);
    try (Fabric fabric = standIn.open()) {
      Device device = fabric.devices().getFirst();

      device.createCompletionQueue(8).armSolicited();

      assertThat(standIn.number("solicited")).isEqualTo(solicited);
      assertThat(pairOn(device, device.allocateDomain()).maxInlineBytes()).isEqualTo(inlineBytes);
      assertThat(device.capabilities().maxMessageBytes()).isEqualTo(messageBytes);
      assertThat(List.of(Feature.WINDOW_TYPE_1, Feature.WINDOW_TYPE_2))
          .allMatch(feature -> device.capabilities().has(feature) == windows);
    }
  }

  @Test
  void anInlineRequestKeepsItsKey() throws Exception {
    StandIn standIn = StandIn.build(folder);
    try (Fabric fabric = standIn.open()) {
      Device device = fabric.devices().getFirst();
      ProtectionDomain domain = device.allocateDomain();
      MemoryRegion region = domain.register(Arena.global().allocate(8), Set.of());
      SendBatch batch = new SendBatch(1, 1);
      batch.send(1).buffer(region, 0, 8).inline();

      assertThat(pairOn(device, domain).post(batch)).isOne();

      assertThat(standIn.number("inline_key")).isEqualTo(region.localKey()).isNotZero();
    }
  }

  @Test
  void aDeviceThatFailsWithNoErrnoOrCannotBeOpenedIsLeftOutAlone() throws Exception {
    try (Fabric fabric = StandIn.build(folder, "-DBROKEN_DEVICES").open()) {
      assertThat(fabric.devices()).extracting(Device::name).containsExactly("stand_in0");
      assertThat(fabric.unusableDevices()).containsOnlyKeys("mute0", "shut0");
      assertThat(fabric.unusableDevices().get("mute0"))
          .contains("ibv_query_device failed (no reason given)");
      assertThat(fabric.unusableDevices().get("shut0")).contains("/dev/infiniband");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mlx5", "mana", "cxgb4"})
  void aFailedQueuePairIsKnownWhateverItsQuerySays(String provider) throws Exception {
    try (Fabric fabric = StandIn.buildAs(provider, folder).open()) {
      Device device = fabric.devices().getFirst();
      QueuePair pair = pairOn(device, device.allocateDomain());
      assertThat(pair.hasFailed()).isFalse();

      pair.modify(QueuePairState.ERROR, QueuePairAttributes.datagram(1, 0));

      assertThat(pair.hasFailed()).isTrue();
    }
  }

  @Test
  void manaRegistersWithoutRelaxedOrderingAndClaimsNoDatagrams() throws Exception {
    try (Fabric fabric = StandIn.buildAs("mana", folder).open()) {
      Device device = fabric.devices().getFirst();
      Set<Access> relaxed = Set.of(Access.LOCAL_WRITE, Access.RELAXED_ORDERING);

      assertThat(device.allocateDomain().register(Arena.global().allocate(8), relaxed).length())
          .isEqualTo(8);
      assertThat(device.capabilities().features()).doesNotContain(Feature.DATAGRAM);
    }
  }

  @Test
  void aCompletionQueueThatErdmaRefusesSpeaksOfMemory() throws Exception {
    try (Fabric fabric = StandIn.buildAs("erdma", folder).open()) {
      assertThatExceptionOfType(VerbsException.class)
          .isThrownBy(() -> fabric.devices().getFirst().createCompletionQueue(1024))
          .matches(refusal -> refusal.reason() == VerbsException.Reason.LIMIT_REACHED);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 32", "4096, 4", "100, 1", "1000000, 32"})
  void aThousandQueuePairsFitInThePoolOfReads(int pool, int reads) throws Exception {
    try (Fabric fabric = StandIn.buildAs("cxgb4", folder, "-DREAD_POOL=" + pool).open()) {
      assertThat(fabric.devices().getFirst().capabilities().maxReadsInFlight()).isEqualTo(reads);
    }
  }

  @Test
  @Timeout(60)
  void aRemovedDeviceIsLetGoOnceNothingUsesItAndIsOpenedAgainOnItsReturn() throws Exception {
    Path sysfs = Files.createDirectory(folder.resolve("uverbs0"));
    StandIn standIn = StandIn.build(folder, "-DSYSFS=\"" + sysfs + "\"");
    Path commands = Path.of("/proc/self/fd/" + standIn.number("cmd_fd"));
    try (Fabric fabric = standIn.open()) {
      Device device = fabric.devices().getFirst();
      ProtectionDomain domain = device.allocateDomain();

      Files.delete(sysfs);

      List<AsyncEvent> events = List.of();
      while (events.isEmpty()) {
        fabric.await(Long.MAX_VALUE);
        events = StandIn.events(fabric);
      }
      assertThat(events).containsExactly(new AsyncEvent(AsyncEvent.Type.DEVICE_FATAL, device, 0));
      assertThatThrownBy(device::allocateDomain).hasMessageContaining("stand_in0 was removed");
      assertThat(fabric.devices()).isEmpty();
      assertThat(Files.readSymbolicLink(commands)).hasToString("/dev/zero");

      domain.close();

      while (standIn.number("references") > 0) {
        assertThat(StandIn.events(fabric)).isEmpty();
        Thread.sleep(10);
      }
      assertThat(Files.readSymbolicLink(commands).toString()).contains("eventfd");
      Files.createDirectory(sysfs);
      assertThat(fabric.devices()).singleElement().isNotSameAs(device);
    }
  }

  @Test
  void fabricsTakeTheInterruptVectorsInTurn() throws Exception {
    StandIn standIn = StandIn.build(folder);
    List<Integer> vectors = new ArrayList<>();

    for (int i = 0; i < 4; i++) {
      try (Fabric fabric = standIn.open()) {
        fabric.devices().getFirst().createCompletionQueue(8).close();
        vectors.add(standIn.number("vector"));
      }
    }

    assertThat(vectors).containsExactly(0, 1, 2, 0);
  }
}
