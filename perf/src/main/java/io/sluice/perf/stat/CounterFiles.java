package io.sluice.perf.stat;

import io.sluice.perf.cli.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the files that a process's nodes hold open, and reads them without touching the process.
 */
final class CounterFiles {
  private static final Pattern NAME = Pattern.compile(".*/sluice-counters-\\p{XDigit}+( .*)?");
  private static final int ATTEMPTS = 150;
  private static final Duration PAUSE = Duration.ofMillis(20);

  private CounterFiles() {}

  static List<Snapshot> read(long pid) throws IOException, InterruptedException {
    List<Snapshot> nodes = new ArrayList<>();
    for (Path descriptor : descriptors(pid)) {
      try {
        if (NAME.matcher(Files.readSymbolicLink(descriptor).toString()).matches()) {
          nodes.add(readWhole(descriptor, pid));
        }
      } catch (NoSuchFileException closedMeanwhile) {
        // A running process opens and closes files all the time.
      }
    }
    if (nodes.isEmpty()) {
      throw new Failure(
          "Process %d shows no Sluice node. A node shows once it listens or connects, if it can write to java.io.tmpdir."
              .formatted(pid));
    }
    return nodes;
  }

  private static List<Path> descriptors(long pid) throws IOException {
    try (Stream<Path> all = Files.list(Path.of("/proc", Long.toString(pid), "fd"))) {
      return all.sorted(
              Comparator.comparingInt(path -> Integer.parseInt(path.getFileName().toString())))
          .toList();
    } catch (NoSuchFileException e) {
      throw new Failure("There is no process " + pid + ". Find its id with jps or ps.", e);
    } catch (AccessDeniedException e) {
      throw new Failure("Process " + pid + " is another user's. Run this as that user.", e);
    }
  }

  private static Snapshot readWhole(Path file, long pid) throws IOException, InterruptedException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
      Optional<Snapshot> whole = Snapshot.parse(text, System.currentTimeMillis());
      if (whole.isPresent()) {
        return whole.get();
      }
      Thread.sleep(PAUSE);
    }
    throw new Failure(
        "The counters of process %d are incomplete. Check that its java.io.tmpdir has room."
            .formatted(pid));
  }
}
