package io.sluice.verbs.conformance;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a rig of its own, which JUnit closes afterwards. After the last test on a device
 * that the manual does not list, it prints what they found.
 */
final class RigResolver implements ParameterResolver {
  private static final ExtensionContext.Namespace RIGS =
      ExtensionContext.Namespace.create(Rig.class);

  private record Report(String suite, Findings findings) implements AutoCloseable {
    @Override
    public void close() {
      System.out.print("Found by " + suite + ":\n" + findings.column());
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Rig.class;
  }

  @Override
  public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Subject subject = (Subject) context.getRequiredTestInstance();
    Rig rig = new Rig(subject, subject.column().isPresent() ? new Findings() : shared(context));
    context.getStore(RIGS).put(rig, rig);
    return rig;
  }

  private static Findings shared(ExtensionContext test) {
    ExtensionContext suite = test.getParent().orElseThrow();
    return suite
        .getStore(RIGS)
        .getOrComputeIfAbsent(
            Report.class, _ -> new Report(suite.getDisplayName(), new Findings()), Report.class)
        .findings();
  }
}
