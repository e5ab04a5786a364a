package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.sluice.fabrics.NicProfile;
import io.sluice.verbs.Fabric;
import io.sluice.verbs.Feature;
import io.sluice.verbs.LinkLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

class SeedsExtensionTest {
  private static final List<Long> seeds = new ArrayList<>();

  @EnabledIf("isLaunchedHere")
  static class FailsOnSeedThree {
    private Simulation prepared;

    static boolean isLaunchedHere(ExtensionContext context) {
      return context.getConfigurationParameter("sample").isPresent();
    }

    @BeforeEach
    void prepare(Simulation simulation) {
      prepared = simulation;
    }

    @SimulatedTest(seeds = 10)
    void sample(Simulation simulation) {
      seeds.add(simulation.seed());
      assertThat(simulation).isSameAs(prepared);
      assertThat(simulation.seed()).as("the sample").isNotEqualTo(3);
    }
  }

  @EnabledIf("io.sluice.simulation.SeedsExtensionTest$FailsOnSeedThree#isLaunchedHere")
  static class NeedsAtomics {
    @SimulatedTest(nics = {NicProfile.MLX5, NicProfile.MANA, NicProfile.ERDMA})
    void sample(Simulation simulation) {
      seeds.add(simulation.seed());
      try (Fabric fabric = simulation.host("host").device().open()) {
        if (simulation.seed() > 0) {
          fabric.devices().getFirst().capabilities().require(Feature.ATOMICS);
        }
      }
    }
  }

  @EnabledIf("io.sluice.simulation.SeedsExtensionTest$FailsOnSeedThree#isLaunchedHere")
  static class ChoosesTwice {
    @SimulatedTest(profile = LinkLayer.IWARP, nics = NicProfile.MLX5)
    void sample(Simulation simulation) {
      seeds.add(simulation.seed());
    }
  }

  private static List<String> launch(Map<String, String> parameters) {
    return launch(FailsOnSeedThree.class, parameters);
  }

  /** Runs the sample, and returns the messages of its failures. */
  private static List<String> launch(Class<?> sample, Map<String, String> parameters) {
    seeds.clear();
    SummaryGeneratingListener results = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(sample))
                .enableImplicitConfigurationParameters(false)
                .configurationParameter("sample", "on")
                .configurationParameters(parameters)
                .build(),
            results);
    return results.getSummary().getFailures().stream()
        .map(failure -> failure.getException().getMessage())
        .toList();
  }

  @Test
  void stopsAtTheFirstFailureAndNamesItsSeed() {
    assertThat(launch(Map.of()))
        .singleElement()
        .asString()
        .contains("Seed 3 failed", "-Dsluice.seed=3", "the sample");
    assertThat(seeds).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void runsEachSeedOnEachNicAndNamesTheOneThatFails() {
    assertThat(launch(NeedsAtomics.class, Map.of()))
        .singleElement()
        .asString()
        .contains("Seed 1 on MANA failed", "ATOMICS");
    assertThat(seeds).containsExactly(0L, 0L, 0L, 1L, 1L);
    assertThat(launch(NeedsAtomics.class, Map.of("sluice.seed", "0"))).isEmpty();
    assertThat(seeds).containsExactly(0L, 0L, 0L);
  }

  @Test
  void refusesBothAProfileAndNics() {
    assertThat(launch(ChoosesTwice.class, Map.of()))
        .singleElement()
        .asString()
        .contains("Remove profile");
    assertThat(seeds).isEmpty();
  }

  @Test
  void replaysOneSeed() {
    assertThat(launch(Map.of("sluice.seed", " 12,345 "))).isEmpty();
    assertThat(seeds).containsExactly(12_345L);
  }

  @Test
  void takesAnotherCount() {
    assertThat(launch(Map.of("sluice.seeds", "2"))).isEmpty();
    assertThat(seeds).containsExactly(0L, 1L);
  }

  @Test
  void refusesBadNumbers() {
    assertThat(launch(Map.of("sluice.seed", "x")))
        .containsExactly("sluice.seed is \"x\", but must be a whole number.");
    assertThat(launch(Map.of("sluice.seeds", "0")))
        .containsExactly("A test needs at least 1 seed, not 0.");
  }
}
