package io.sluice.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.sluice.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

/**
 * Child JVMs and nodes that end with the test, and meet in an shm directory of their own. {@code
 * -Dseed=N} picks other moments and sizes.
 */
abstract class WithChildren {
  static final List<String> SOFTWARE = List.of("shm", "tcp");
  private static final String SHM_DIRECTORY = "sluice.shm.dir";

  /** For classes, call sites and tables that a later round may be the first to need. */
  private static final int HEAP_SLACK_KIB = 512;

  /** For Netty's pool of buffers. */
  private static final int NATIVE_SLACK_KIB = 512;

  /**
   * The heap and the compiler's memory may be touched late. This is the slots of 300 connections.
   */
  private static final int RESIDENT_SLACK_KIB = 192 << 10;

  /** The child that the last test left alive. It exits with this JVM. */
  private static Child veteran;

  final Rig rig = new Rig("shm");
  final Random random = new Random();
  private final List<Child> children = new ArrayList<>();

  private Child lent;

  @RegisterExtension
  final AfterTestExecutionCallback keepsTheVeteran =
      context -> {
        if (lent != null && lent.isAlive() && context.getExecutionException().isEmpty()) {
          lent.ask("reset", 0);
          lent.assertLogIsClean();
          children.remove(lent);
          veteran = lent;
        }
      };

  @TempDir(factory = InMemory.class)
  Path directory;

  static final class InMemory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context)
        throws IOException {
      return Files.createTempDirectory(Path.of("/dev/shm"), "sluice-test");
    }
  }

  @BeforeEach
  void begin(TestInfo test) {
    random.setSeed(Long.getLong("seed", 0) + test.getDisplayName().hashCode());
    System.setProperty(SHM_DIRECTORY, directory.toString());
  }

  @AfterEach
  void end() {
    System.clearProperty(SHM_DIRECTORY);
    try (rig) {
      assertAll(children.stream().map(child -> child::close));
    }
  }

  /**
   * A child with a new node, in a JVM that earlier tests may have used, since starting one is most
   * of a test's cost. The test must leave it killed, or else awake and with no loop running.
   */
  Child usedChild() {
    if (veteran == null) {
      lent =
          childUnder(
              boundByMemlock(),
              Memory.FLAGS[0],
              Memory.FLAGS[1],
              // With an empty hosts file, no name resolves and no resolver is asked.
              "-Djdk.net.hosts.file=/dev/null",
              // The JVM's usual way to start a process copies no page tables.
              "-Djdk.lang.Process.launchMechanism=FORK");
    } else {
      lent = veteran;
      veteran = null;
      children.add(lent);
      lent.ask("property", SHM_DIRECTORY, directory);
      lent.ask("reset", random.nextLong());
    }
    return lent;
  }

  Child child(String... flags) {
    return childUnder(List.of(), flags);
  }

  /** A later flag overrides an earlier one, the shm directory's too. */
  Child childUnder(List<String> wrapper, String... flags) {
    List<String> all = new ArrayList<>(List.of("-D" + SHM_DIRECTORY + "=" + directory));
    all.addAll(List.of(flags));
    children.add(new Child(wrapper, all, random.nextLong()));
    return children.getLast();
  }

  static String freshAddress(String scheme) {
    return new Rig(scheme).freshAddress();
  }

  /** Has {@code server} serve on each scheme, and returns the addresses. */
  static List<String> serve(Child server, List<String> schemes) {
    return schemes.stream().map(scheme -> server.ask("serve", freshAddress(scheme))).toList();
  }

  /** Waits until no more is held than {@code before}, and no ring file is left. */
  void assertFreed(Footprint before, Supplier<Footprint> now) {
    long deadline = System.nanoTime() + Rig.PATIENCE.toNanos();
    for (Footprint held = now.get(); !held.isWithin(before) || hasRingFiles(); held = now.get()) {
      assertThat(deadline - System.nanoTime())
          .as("time for %s to return to %s, ring files: %s", held, before, hasRingFiles())
          .isPositive();
      sleep(Duration.ofMillis(20));
    }
  }

  static void assertFlat(Memory before, Memory after) {
    String change = before + " became " + after;
    assertThat(after.heapKib()).as(change).isLessThan(before.heapKib() + HEAP_SLACK_KIB);
    assertThat(after.nativeKib()).as(change).isLessThan(before.nativeKib() + NATIVE_SLACK_KIB);
    assertThat(after.residentKib())
        .as(change)
        .isLessThan(before.residentKib() + RESIDENT_SLACK_KIB);
    assertThat(after.descriptors()).as(change).isLessThanOrEqualTo(before.descriptors());
    assertThat(after.threads()).as(change).isLessThanOrEqualTo(before.threads());
  }

  /** A footprint that has stopped shrinking. */
  static Footprint settled(Supplier<Footprint> now) {
    Footprint earlier;
    Footprint later = now.get();
    do {
      earlier = later;
      sleep(Duration.ofMillis(100));
      later = now.get();
    } while (!later.equals(earlier));
    return later;
  }

  private boolean hasRingFiles() {
    return Stream.of(directory.toFile().list()).anyMatch(name -> name.startsWith(".ring-"));
  }

  /** A process that spins would use most of a core, or its fair share of a busy one. */
  static void assertAtRest(Child child) {
    Duration before = child.cpuTime();
    sleep(Duration.ofSeconds(1));
    assertThat(child.cpuTime().minus(before)).isLessThan(Duration.ofMillis(150));
  }

  static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  /** The wrapper that takes away root's right to pass the limit on locked memory. */
  static List<String> boundByMemlock() {
    return isRoot() ? List.of("setpriv", "--bounding-set=-ipc_lock") : List.of();
  }

  /** The wrapper that runs a child as a user who owns nothing here. */
  static List<String> asAnotherUser() {
    return List.of("setpriv", "--reuid=61987", "--regid=61987", "--clear-groups");
  }

  void waitForARandomMoment() {
    sleep(Duration.ofNanos(random.nextLong(200_000_000)));
  }

  static void sleep(Duration time) {
    try {
      Thread.sleep(time);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
