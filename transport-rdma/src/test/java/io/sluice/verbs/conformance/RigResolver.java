package io.sluice.verbs.conformance;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each test a rig of its own, which JUnit closes afterwards. */
final class RigResolver implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Rig.class;
  }

  @Override
  public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Rig rig = new Rig((Subject) context.getRequiredTestInstance());
    context.getStore(ExtensionContext.Namespace.create(Rig.class)).put(rig, rig);
    return rig;
  }
}
