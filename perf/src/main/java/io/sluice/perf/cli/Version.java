package io.sluice.perf.cli;

import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** Sluice's version, from the manifest of the command's jar. */
public final class Version implements IVersionProvider {
  public static String number() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }

  @Override
  public String[] getVersion() {
    return new String[] {"sluice " + number()};
  }
}
