package io.sluice.simulation;

import io.sluice.fabrics.NicProfile;
import io.sluice.verbs.LinkLayer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** What {@link SimulatedTest} does. */
final class SeedsExtension implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), SimulatedTest.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    SimulatedTest test =
        AnnotationSupport.findAnnotation(context.getTestMethod(), SimulatedTest.class)
            .orElseThrow();
    Optional<Long> replay = number(context, "sluice.seed");
    long count = number(context, "sluice.seeds").orElse((long) test.seeds());
    if (count < 1) {
      throw new ExtensionConfigurationException("A test needs at least 1 seed, not " + count + ".");
    }
    AtomicBoolean failed = new AtomicBoolean();
    List<NicProfile> nics = nics(test);
    return LongStream.range(0, Math.multiplyExact(replay.isPresent() ? 1 : count, nics.size()))
        .takeWhile(_ -> !failed.get())
        .mapToObj(
            run -> {
              NicProfile nic = nics.get((int) (run % nics.size()));
              String where = test.nics().length == 0 ? "" : " on " + nic;
              long seed = replay.orElse(run / nics.size());
              return new OneSeed(seed, nic, where, replay.isPresent(), failed);
            });
  }

  private static List<NicProfile> nics(SimulatedTest test) {
    if (test.nics().length == 0) {
      return List.of(NicProfile.of(test.profile()));
    }
    if (test.profile() != LinkLayer.ROCE) {
      throw new ExtensionConfigurationException(
          "A test has both profile and nics. Remove profile: each NIC has its own link layer.");
    }
    return List.of(test.nics());
  }

  private static Optional<Long> number(ExtensionContext context, String name) {
    Optional<String> text =
        context.getConfigurationParameter(name).filter(value -> !value.isBlank());
    try {
      return text.map(value -> Long.parseLong(value.strip().replaceAll("[_,]", "")));
    } catch (NumberFormatException e) {
      throw new ExtensionConfigurationException(
          name + " is \"" + text.orElseThrow() + "\", but must be a whole number.", e);
    }
  }

  private static final class OneSeed
      implements TestTemplateInvocationContext,
          ParameterResolver,
          TestExecutionExceptionHandler,
          LifecycleMethodExecutionExceptionHandler,
          AfterEachCallback {
    private final long seed;
    private final NicProfile profile;
    private final String where;
    private final boolean traced;
    private final AtomicBoolean failed;
    private @Nullable Simulation simulation;

    OneSeed(long seed, NicProfile profile, String where, boolean traced, AtomicBoolean failed) {
      this.seed = seed;
      this.profile = profile;
      this.where = where;
      this.traced = traced;
      this.failed = failed;
    }

    @Override
    public String getDisplayName(int invocation) {
      return "seed " + seed + where;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Simulation.class;
    }

    @Override
    public Simulation resolveParameter(ParameterContext parameter, ExtensionContext context) {
      if (simulation == null) {
        simulation = new Simulation(seed, profile);
        if (traced) {
          simulation.trace(System.out::println);
        }
      }
      return simulation;
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
        throws Throwable {
      if (thrown instanceof TestAbortedException) {
        throw thrown;
      }
      failed.set(true);
      throw new AssertionError(
          "Seed " + seed + where + " failed. Replay it with -Dsluice.seed=" + seed + ". " + thrown,
          thrown);
    }

    @Override
    public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown)
        throws Throwable {
      handleTestExecutionException(context, thrown);
    }

    @Override
    public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
        throws Throwable {
      handleTestExecutionException(context, thrown);
    }

    @Override
    public void afterEach(ExtensionContext context) {
      if (simulation != null) {
        simulation.close();
      }
    }
  }
}
