package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.VerbsException.Reason.UNSUPPORTED;
import static io.sluice.verbs.conformance.Refusals.assertNames;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.verbs.Capabilities;
import io.sluice.verbs.Feature;
import io.sluice.verbs.Gid;
import io.sluice.verbs.Port;
import io.sluice.verbs.QueuePairSpec;
import io.sluice.verbs.VerbsException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a device says about itself, and whether the manual agrees. */
interface DeviceCases {
  @Test
  default void theManualListsWhatTheDeviceHas(Rig rig) {
    assumeTrue(rig.subject.column().isPresent(), "the manual has no column for this device");
    Capabilities capabilities = rig.resolve().capabilities;
    Map<String, String> column = DeviceTable.column(rig.subject.column().orElseThrow());
    List<String> checkedRows =
        Stream.of(
                Stream.of("---", DeviceTable.LINK_LAYER, DeviceTable.BUFFERS),
                Stream.of(Feature.values()).map(Feature::name),
                Stream.of(Trait.values()).map(trait -> trait.row))
            .flatMap(rows -> rows)
            .toList();
    assertThat(column).containsOnlyKeys(checkedRows);
    assertThat(column.get(DeviceTable.LINK_LAYER))
        .isEqualToIgnoringCase(capabilities.linkLayer().name());
    assertThat(capabilities.maxBuffers())
        .isGreaterThanOrEqualTo(Integer.parseInt(column.get(DeviceTable.BUFFERS)));
    for (Feature feature : Feature.values()) {
      // Either answer is right for this cell; the case for extended polling holds the device to it.
      if (feature != Feature.EXTENDED_POLL || !"by version".equals(column.get(feature.name()))) {
        assertThat(column)
            .containsEntry(feature.name(), DeviceTable.cell(capabilities.has(feature)));
      }
    }
  }

  @Test
  default void aDeviceDescribesItsPorts(Rig rig) {
    Side side = rig.resolve();
    assertThat(side.device.name()).isNotBlank();
    assertThat(side.device.forkSafety()).isNotNull();
    List<Port> ports = side.device.ports();
    assertThat(ports)
        .extracting(Port::number)
        .isEqualTo(IntStream.rangeClosed(1, ports.size()).boxed().toList());
    Port port = side.port();
    assertThat(port.mtuBytes()).isIn(256, 512, 1024, 2048, 4096);
    assertThat(port.gids()).extracting(Port.GidEntry::index).doesNotHaveDuplicates();
    if (!side.isIwarp()) {
      assertThat(port.gids())
          .extracting(Port.GidEntry::gid)
          .doesNotContain(new Gid(0, 0))
          .contains(side.endpoint.path().orElseThrow().sourceGid());
    }
  }

  @Test
  default void sizesOverTheLimitsAreRefused(Rig rig) {
    Side side = rig.resolve();
    Capabilities limits = side.capabilities;
    assertRefused(() -> side.device.createCompletionQueue(limits.maxCompletions() + 1));
    assertRefused(
        () -> side.open(QueuePairSpec.of(side.completions, limits.maxQueueDepth() + 1, 1)));
    assertRefused(
        () -> side.open(QueuePairSpec.of(side.completions, 1, limits.maxQueueDepth() + 1)));
    assertRefused(() -> side.open(side.spec().withMaxBuffers(limits.maxBuffers() + 1)));
    assertThat(side.device.createCompletionQueue(100).capacity()).isGreaterThanOrEqualTo(100);
    side.open().endpoint.connect(Rig.PLAIN);
    new Pair(side, rig.incoming().open()).accept(Rig.PLAIN).probe();
  }

  @Test
  default void aDmaBufNeedsTheFeatureAndARealDescriptor(Rig rig) {
    Side side = rig.resolve();
    VerbsException refusal =
        assertRefused(() -> side.domain.registerDmaBuf(-1, 0, 4096, 0, Set.of(LOCAL_WRITE)));
    if (side.has(Feature.DMA_BUF)) {
      assertThat(refusal.reason()).isNotEqualTo(UNSUPPORTED);
    } else {
      assertNames(Feature.DMA_BUF, refusal);
    }
  }
}
