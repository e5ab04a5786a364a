package io.sluice.perf.devices;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A process's limit on locked memory. */
public final class Memlock {
  public static final long UNLIMITED = -1;

  private Memlock() {}

  /** The soft limit in {@code limits}, a process's file in /proc, or null if that is unknown. */
  public static @Nullable Long bytes(Path limits) {
    try {
      return Files.readAllLines(limits).stream()
          .filter(line -> line.startsWith("Max locked memory"))
          .map(line -> line.split(" +", -1)[3])
          .map(soft -> soft.equals("unlimited") ? UNLIMITED : Long.parseLong(soft))
          .findFirst()
          .orElse(null);
    } catch (IOException notLinux) {
      return null;
    }
  }
}
